format: 1
builder: passive
options: {lemma: werden}
balanced: true
# The first pattern follows the paper's question; the rest are ours.
patterns:
  - '{sentence} Is "{word}" a passive auxiliary? {mask}.'
  - '{sentence} Does "{word}" mark the passive voice? {mask}.'
  - '{sentence} "{word}" is a passive auxiliary: {mask}'
  - '{sentence} Is the clause with "{word}" passive? {mask}.'
  - '{sentence} Question: does "{word}" form a passive? Answer: {mask}.'
languages:
  de: {dev: 90, test: 441}
