format: 1
builder: feature
options:
  target: finite_verb
  feature: Tense
  # As a built-in task, it also has any other value of the treebank; see data/features.yaml.
  values: {Past: past, Imp: past, Pres: present, Fut: future}
# The paper does not print its patterns for this task; these are ours.
patterns:
  - '{sentence} "{word}" is {mask}.'
  - '{sentence} The tense of "{word}" is {mask}.'
  - '{sentence} Tense of "{word}": {mask}'
  - '{sentence} What is the tense of "{word}"? {mask}.'
  - '{sentence} Here the verb "{word}" has {mask} tense.'
languages:
  de: {labels: [past, present]}
  is: {labels: [past, present]}
  es: {}
