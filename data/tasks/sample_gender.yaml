format: 1
# German items written for this book, with model-labelled answers.
name: gender
items: ../sample/german-gender.csv
patterns:
  - '{sentence} "{word}" is {mask}.'
  - '{sentence} The gender of "{word}" is {mask}.'
  - '{sentence} Gender of "{word}": {mask}'
  - '{sentence} What is the gender of "{word}"? {mask}.'
  - '{sentence} Here the noun "{word}" has {mask} gender.'
languages:
  de: {dev: 12, test: 30}
