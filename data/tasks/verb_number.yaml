format: 1
builder: feature
options:
  target: finite_verb
  feature: Number
  values: {Sing: singular, Plur: plural}
# The first three patterns are the paper's (Table 1); the other two are ours.
patterns:
  - '{sentence} "{word}" is {mask}.'
  - '{sentence} The number of "{word}" is {mask}.'
  - '{sentence} Number of "{word}": {mask}'
  - '{sentence} What is the number of "{word}"? {mask}.'
  - '{sentence} Here the verb "{word}" has {mask} number.'
languages:
  de: {}
  is: {}
  es: {}
