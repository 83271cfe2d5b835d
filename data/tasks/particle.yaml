format: 1
builder: particle
options:
  # Prepositions that share their form with a frequent particle.
  forms: [ab, an, auf, aus, bei, durch, mit, nach, um, vor, zu]
balanced: true
# The first pattern follows the paper's question; the rest are ours.
patterns:
  - '{sentence} Is "{word}" a particle of "{other}"? {mask}.'
  - '{sentence} Does "{word}" belong to the verb "{other}"? {mask}.'
  - '{sentence} "{word}" is a particle of "{other}": {mask}'
  - '{sentence} Do "{other}" and "{word}" form one verb? {mask}.'
  - '{sentence} Question: is "{word}" a verb particle? Answer: {mask}.'
languages:
  de: {dev: 60, test: 300}
