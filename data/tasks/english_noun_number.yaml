format: 1
# Chapter 14 asks for two labels. The treebank has a third, for nouns such as "trousers".
name: noun_number
options:
  target: NOUN
  feature: Number
  values: {Sing: singular, Plur: plural}
languages:
  English-EWT: {labels: [singular, plural]}
