format: 1
builder: pp_attachment
balanced: true
# The first pattern follows the paper's question; the rest are ours.
patterns:
  - '{sentence} Is "{word}" attached to "{other}"? {mask}.'
  - '{sentence} Does "{word}" modify "{other}"? {mask}.'
  - '{sentence} "{word}" is attached to "{other}": {mask}'
  - '{sentence} Does "{word}" belong to the verb "{other}"? {mask}.'
  - '{sentence} Question: does "{other}" go with "{word}"? Answer: {mask}.'
in_place: '{left}{word} ({other}: {mask}){right}'
before: '{left}({other}: {mask}) {word}{right}'
languages:
  de: {test: 1000}
