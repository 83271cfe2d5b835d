format: 1
builder: feature
options:
  target: finite_verb
  feature: Aspect
  # As a built-in task, it also has any other value of the treebank; see data/features.yaml.
  values: {Perf: complete, Imp: incomplete}
patterns:
  - '{sentence} "{word}" is {mask}.'
  - '{sentence} The aspect of "{word}" is {mask}.'
  - '{sentence} Aspect of "{word}": {mask}'
  - '{sentence} What is the aspect of "{word}"? {mask}.'
  - '{sentence} Here the verb "{word}" has {mask} aspect.'
languages:
  quc: {treebanks: [Kiche-IU], dev: 100, test: 400}
