# Universal Dependencies' names for the values of the features that the built-in tasks ask for.
# A value that is not here keeps the treebank's code.
Case: {Nom: nominative, Acc: accusative, Dat: dative, Gen: genitive, Abs: absolutive, Erg: ergative,
       Voc: vocative, Ins: instrumental, Par: partitive, Dis: distributive, Ess: essive,
       Tra: translative, Com: comitative, Abe: abessive, Cau: causative, Ben: benefactive,
       Cns: considerative, Cmp: comparative, Equ: equative, Loc: locative, Lat: lative,
       Ter: terminative, Ine: inessive, Ill: illative, Ela: elative, Add: additive, Ade: adessive,
       All: allative, Abl: ablative, Sup: superessive, Spl: superlative, Del: delative,
       Sub: subessive, Sbl: sublative, Sbe: subelative, Per: perlative, Tem: temporal}
Gender: {Masc: masculine, Fem: feminine, Neut: neuter, Com: common}
Number: {Sing: singular, Plur: plural, Dual: dual, Tri: trial, Pauc: paucal, Grpa: greater paucal,
         Grpl: greater plural, Inv: inverse, Count: count plural, Ptan: plurale tantum,
         Coll: collective}
Tense: {Past: past, Pres: present, Fut: future, Imp: imperfect, Pqp: pluperfect}
Aspect: {Perf: perfective, Imp: imperfective, Prog: progressive, Prosp: prospective, Hab: habitual,
         Iter: iterative}
