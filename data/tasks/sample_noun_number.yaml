format: 1
# German items written for this book, with model-labelled answers.
name: noun_number
items: ../sample/german-noun_number.csv
patterns:
  - '{sentence} "{word}" is {mask}.'
  - '{sentence} The number of "{word}" is {mask}.'
  - '{sentence} Number of "{word}": {mask}'
  - '{sentence} What is the number of "{word}"? {mask}.'
  - '{sentence} Here the noun "{word}" has {mask} number.'
languages:
  de: {dev: 12, test: 30}
