format: 1
builder: feature
options:
  target: finite_verb
  feature: Aspect
  values: {Perf: complete, Imp: incomplete}
patterns:
  - '{sentence} "{word}" is {mask}.'
  - '{sentence} The aspect of "{word}" is {mask}.'
  - '{sentence} Aspect of "{word}": {mask}'
  - '{sentence} What is the aspect of "{word}"? {mask}.'
  - '{sentence} Here the verb "{word}" has {mask} aspect.'
languages:
  quc: {treebanks: [Kiche-IU], dev: 100, test: 400}
