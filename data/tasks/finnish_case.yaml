format: 1
builder: feature
options:
  target: NOUN
  feature: Case
patterns:
  - '{sentence} "{word}" is {mask}.'
  - '{sentence} The case of "{word}" is {mask}.'
  - '{sentence} Case of "{word}": {mask}'
  - '{sentence} What is the case of "{word}"? {mask}.'
  - '{sentence} Here the noun "{word}" has {mask} case.'
languages:
  fi: {treebanks: [Finnish-TDT], dev: 100, test: 400}
