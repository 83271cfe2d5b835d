# What readers see in place of the codes that parameters and result tables use.
# A method has its plain name, and what it does.
conditions:
  original: real sentences
  plausible: plausible words
  matched: matched words
  signed: repelling words
  random: random words
  llr: nonsense
  loose: loose nonsense
  jabberwocky: invented words
  shuffled: shuffled order
  own: your twins
probes:
  distance: distance probe
  depth: depth probe
  perceptron: perceptron probe
  neighbour: neighbour probe
  labelled: labelled probe
  depprobe: DepProbe
models:
  bert-base-multilingual-cased: mBERT
  xlm-roberta-large: XLM-R
methods:
  majority: [guessing, Always gives the commonest training label.]
  suffix: [last letters, A classifier on the word's ending. No language model.]
  preceding_word: [previous word, A classifier on the word before. No language model.]
  zero_shot: [untrained question, Asks with the pattern that is best on dev.]
  zero_shot_calibrated: ['untrained, calibrated', 'The untrained question, less the model''s general liking for each label on dev.']
  probe: [probe, 'A classifier on the word''s vector, at the layer that is best on dev.']
  probe_determiner: [probe with determiner, A probe that reads the determiner too.]
  fine_tune: [plain fine-tuning, 'Trains the model on sentence and word, with no pattern.']
  question: [question at the end, Trains the model to fill a mask after the sentence.]
  in_place: [mask after the word, Trains it to fill a mask just after the word.]
  mask_before: [mask before the word, Trains it to fill a mask just before the word.]
  question_long: ['question, trained longer', 'The question, with five times the steps.']
  question_marked: ['question, word marked', 'The question, with stars around the word in its sentence.']
  question_patient: ['question, until dev is flat', 'The question, trained until its dev accuracy stops rising.']
  question_marked_patient: ['marked, until dev is flat', 'The same, with the word marked.']
  mask_before_long: ['mask, trained longer', 'The mask before, with five times the steps.']
  combined: [three opinions, 'Multiplies the mask before, the probe and the letters.']
  committee: [committee, 'Multiplies masks, a probe and the letters, with no dev labels.']
  word_order: [word order, Three rules on parts of speech. No language model.]
  tree_english: [English trees, Looks in the tree of a probe that learnt from English.]
  tree_own: [own-language trees, 'The same, from trees of the task''s own language.']
  decoder_zero_shot: [no examples, Puts the question to a decoder.]
  decoder_zero_shot_calibrated: ['no examples, calibrated', 'The same, less the decoder''s general liking for each label.']
  decoder_few_shot: [with examples, Shows a decoder solved examples first.]
  decoder_few_shot_calibrated: ['with examples, calibrated', 'The same, less the decoder''s general liking for each label.']
  pet_ensemble: [published PET's teacher, The pooled patterns of the published recipe.]
  pet: [published PET, 'PET''s student, by the published recipe.']
  pet_lean_ensemble: [lean PET's teacher, The pooled patterns of the lean recipe.]
  pet_lean: [lean PET, 'PET''s student, by the lean recipe.']
  all_words: [smaller probe, 'Labels every word, from the training items'' sentences.']
  all_words_large: [larger probe, 'The same, from about a thousand sentences.']
  all_words_pet: [probe after published PET, 'The larger probe, on the student whose label words are better on dev.']
  all_words_pet_lean: [probe after lean PET, 'The same, by the lean recipe.']
label_words:
  terms: grammatical terms
  context: context words
  arbitrary: arbitrary words
  permuted: swapped terms
relations:
  acl: clause modifying a noun
  acl:relcl: relative clause
  advcl: adverbial clause
  advmod: adverb
  amod: adjective
  appos: apposition
  aux: auxiliary
  aux:pass: passive auxiliary
  case: preposition or case marker
  cc: conjunction
  ccomp: complement clause
  clf: classifier
  compound: part of a compound
  compound:prt: verb particle
  conj: conjunct
  cop: copula
  csubj: clause as subject
  dep: unspecified
  det: determiner
  discourse: discourse word
  dislocated: dislocated phrase
  expl: expletive
  fixed: part of a fixed phrase
  flat: part of a name
  goeswith: part of a split word
  iobj: indirect object
  list: list item
  mark: subordinator
  nmod: noun modifying a noun
  nmod:poss: possessor
  nsubj: subject
  nsubj:pass: passive subject
  nummod: numeral
  obj: object
  obl: oblique noun
  obl:agent: agent of a passive
  obl:unmarked: oblique noun with no preposition
  orphan: remnant of an ellipsis
  parataxis: clause set beside another
  punct: punctuation
  reparandum: slip of speech
  vocative: addressee
  xcomp: open complement
# A kind of verdict has a ground that is dark enough for white letters, a colour and a shape.
kinds_of_verdict:
  holds: ["#00704F", "#009E73", circle]
  differs in size: ["#0067A3", "#0072B2", triangle-up]
  fails: ["#B34700", "#D55E00", cross]
  stays open: ["#7A6200", "#E69F00", diamond]
  not tested: ["#666666", "#8C8C8C", square]
verdicts:
  replicates: [holds, "✓"]
  upheld: [holds, "✓"]
  ours is higher: [differs in size, "▲"]
  ours is lower: [differs in size, "▼"]
  refuted: [fails, "✗"]
  consistent, not isolated: [stays open, "≈"]
  depends on the set-up: [stays open, "±"]
  inconclusive: [stays open, "?"]
  at baseline: [stays open, "="]
  not run: [not tested, "–"]
  not comparable: [not tested, "–"]
  not testable here: [not tested, "–"]
