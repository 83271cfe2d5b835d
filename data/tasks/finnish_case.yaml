format: 1
# The eight most frequent of the fifteen cases.
builder: feature
options:
  target: NOUN
  feature: Case
  values: {Nom: nominative, Gen: genitive, Par: partitive, Ine: inessive, Ill: illative,
           Ela: elative, Ade: adessive, Ess: essive}
patterns:
  - '{sentence} "{word}" is {mask}.'
  - '{sentence} The case of "{word}" is {mask}.'
  - '{sentence} Case of "{word}": {mask}'
  - '{sentence} What is the case of "{word}"? {mask}.'
  - '{sentence} Here the noun "{word}" has {mask} case.'
languages:
  fi: {treebanks: [Finnish-TDT], dev: 100, test: 400}
