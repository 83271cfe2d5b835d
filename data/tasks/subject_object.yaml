format: 1
builder: subject_object
balanced: true
# The paper does not print its patterns for this task; these are ours.
patterns:
  - '{sentence} "{word}" is the {mask}.'
  - '{sentence} "{word}" is the {mask} of "{other}".'
  - '{sentence} Function of "{word}": {mask}'
  - '{sentence} Is "{word}" the subject or the object? {mask}.'
  - '{sentence} The {mask} of "{other}" is "{word}".'
languages:
  de: {train: 500, test: 1000}
  is: {test: 810}
  es: {test: 1000}
