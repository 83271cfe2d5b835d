format: 1
builder: feature
options:
  target: NOUN
  feature: Gender
  # As a built-in task, it also has any other value of the treebank; see data/features.yaml.
  values: {Masc: masculine, Fem: feminine, Neut: neuter}
split_by_lemma: true
# The paper does not print its patterns for this task; these are ours.
patterns:
  - '{sentence} "{word}" is {mask}.'
  - '{sentence} The gender of "{word}" is {mask}.'
  - '{sentence} Gender of "{word}": {mask}'
  - '{sentence} What is the gender of "{word}"? {mask}.'
  - '{sentence} Here the noun "{word}" has {mask} gender.'
context_patterns:
  - '{sentence} "{word}": {mask}.'
  - '{sentence} The pronoun for "{word}" is {mask}.'
  - '{sentence} Pronoun for "{word}": {mask}'
  - '{sentence} Which pronoun refers to "{word}"? {mask}.'
  - '{sentence} "{word}" can be replaced by "{mask}".'
languages:
  de: {train: 500, context: {masculine: er, feminine: sie, neuter: es}}
  is: {context: {masculine: hann, feminine: hún, neuter: það}}
  es: {labels: [masculine, feminine]}
