format: 1
builder: feature
options:
  target: NOUN
  feature: Case
  # As a built-in task, it also has any other value of the treebank; see data/features.yaml.
  values: {Nom: nominative, Acc: accusative, Dat: dative, Gen: genitive}
# The paper does not print its patterns for this task; these are ours.
patterns:
  - '{sentence} "{word}" is {mask}.'
  - '{sentence} The case of "{word}" is {mask}.'
  - '{sentence} Case of "{word}": {mask}'
  - '{sentence} What is the case of "{word}"? {mask}.'
  - '{sentence} Here the noun "{word}" has {mask} case.'
context_patterns:
  - '{sentence} "{word}": {mask}.'
  - '{sentence} The article for "{word}" is {mask}.'
  - '{sentence} Article for "{word}": {mask}'
  - '{sentence} Which article has the case of "{word}"? {mask}.'
  - '{sentence} "{word}" has the same case as "{mask}".'
languages:
  de: {train: 500, context: {nominative: der, accusative: den, dative: dem, genitive: des}}
  # The paper uses "indefinite articles", which Icelandic lacks. The feminine forms of "einn"
  # (one) differ in all four cases, and are our guess at what it means.
  is: {context: {nominative: ein, accusative: eina, dative: einni, genitive: einnar}}
