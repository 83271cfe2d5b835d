format: 1
builder: feature
options:
  target: NOUN
  feature: Number
  # As a built-in task, it also has any other value of the treebank; see data/features.yaml.
  values: {Sing: singular, Plur: plural}
# The first three patterns are the paper's (Table 1); the other two are ours.
patterns:
  - '{sentence} "{word}" is {mask}.'
  - '{sentence} The number of "{word}" is {mask}.'
  - '{sentence} Number of "{word}": {mask}'
  - '{sentence} What is the number of "{word}"? {mask}.'
  - '{sentence} Here the noun "{word}" has {mask} number.'
languages:
  de: {}
  is: {}
  es: {}
