# Other schemes' names, beside those of Universal Dependencies.

# The Penn tags of each part of speech. The last three of PUNCT are German.
tags:
  NOUN: "NN NNS"
  PROPN: "NNP NNPS"
  VERB: "VB VBD VBG VBN VBP VBZ"
  AUX: "MD"
  ADJ: "JJ JJR JJS"
  ADV: "RB RBR RBS WRB"
  ADP: "IN RP"
  DET: "DT PDT WDT"
  PRON: "PRP PRP$ WP WP$ EX"
  CCONJ: "CC"
  NUM: "CD"
  PART: "TO POS"
  INTJ: "UH"
  PUNCT: ", . : `` '' -LRB- -RRB- LRB RRB HYPH ; $. $, $("
  SYM: "$ #"

# spaCy's English relations, where UD names them otherwise.
relations:
  dobj: obj
  dative: iobj
  nsubjpass: nsubj:pass
  csubjpass: csubj:pass
  auxpass: aux:pass
  prt: compound:prt
  poss: nmod:poss
  neg: advmod
  relcl: acl:relcl
  npadvmod: obl:unmarked
  predet: det:predet
  intj: discourse
  preconj: cc:preconj
  quantmod: advmod
  acomp: xcomp
  oprd: xcomp
  attr: nsubj
  prep: obl
  agent: obl
  pobj: obl
  pcomp: advcl
  meta: dep
