# Treebanks and split sizes for prompting. The sizes are those of Di Marco et al.'s Table 8.
# `sentences` is the size of the larger all-words probe (their Table 14).
de: {name: German, treebanks: [German-GSD, German-PUD], dev: 184, test: 826, unlabelled: 1000}
is:
  name: Icelandic
  treebanks: [Icelandic-Modern, Icelandic-GC, Icelandic-PUD]
  dev: 114
  test: 197
  unlabelled: 500
  sentences: 600
es: {name: Spanish, treebanks: [Spanish-AnCora, Spanish-PUD], dev: 696, test: 932, unlabelled: 1000}
fi: {name: Finnish, treebanks: [Finnish-TDT]}
quc: {name: K'iche', treebanks: [Kiche-IU]}
