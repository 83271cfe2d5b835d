# The sentences that the prompt playground offers. They were written for this book, and the answers
# are model-labelled.
german_nouns:  # a sentence and its noun, with case, gender and number
  - ["Ich gebe dem Hund einen Knochen.", "Hund", "dative", "masculine", "singular"]
  - ["Die Katze schläft auf dem Sofa.", "Katze", "nominative", "feminine", "singular"]
  - ["Der Gärtner schnitt die Rosen ab.", "Rosen", "accusative", "feminine", "plural"]
  - ["Das Dach des Hauses ist rot.", "Hauses", "genitive", "neuter", "singular"]
  - ["Die Messer liegen auf dem Tisch.", "Messer", "nominative", "neuter", "plural"]
  - ["Sie isst mit dem Messer.", "Messer", "dative", "neuter", "singular"]
openings:  # a sentence, its noun and its verb
  de: ["Ich gebe dem Hund einen Knochen.", "Hund", "gebe"]
  es: ["La niña compró dos libros.", "niña", "compró"]
  is: ["Stelpan gaf hundinum bein.", "hundinum", "gaf"]
roles:  # the same, for the question of subject or object
  de: ["Den Briefträger beißt der Hund.", "Hund", "beißt"]
  es: ["La niña compró dos libros.", "libros", "compró"]
  is: ["Stelpan keypti bókina.", "bókina", "keypti"]
