# Grids that join published.yaml once their measurements are stored. Those of the larger model
# replace its grids there that cut the test items.
format: 1
profile: paper
grids:
  # The larger model's other PET cells and Table 15, with lighter recipes that chapter 8 describes.
  - prompt_models: [xlm-roberta-large]
    methods: [pet_lean]
    tasks: [gender, case]
    languages: [is, es]
    train_sizes: [100]
    verbalizers: [terms]
    seeds: [0]
    lean: &lighter {frozen: 0.84, dev_choice: false}
    unlabelled_items: 300
  - prompt_models: [xlm-roberta-large]
    methods: [pet_lean]
    tasks: [gender, case]
    train_sizes: [100]
    verbalizers: [context]
    seeds: [0]
    lean: *lighter
    unlabelled_items: 300
  - prompt_models: [xlm-roberta-large]
    methods: [all_words_pet_lean]
    tasks: [gender, case]
    train_sizes: [100]
    verbalizers: [terms]
    seeds: [0]
    lean: *lighter
    unlabelled_items: 300
  - prompt_models: [xlm-roberta-large]
    methods: [pet_lean, all_words_pet_lean]
    tasks: [tense, noun_number, verb_number, passive, particle, subject_object, pp_attachment]
    train_sizes: [100]
    verbalizers: [terms]
    seeds: [0]
    lean: &lightest {frozen: 0.84, dev_choice: false, keep_patterns: 2}
    unlabelled_items: 300
  # Its cells with more labels, each by the recipe that it has with 100.
  - prompt_models: [xlm-roberta-large]
    methods: [pet_lean]
    tasks: [gender, case]
    languages: [de]
    train_sizes: [250, 500]
    verbalizers: [context]
    seeds: [0]
    lean: *lighter
    unlabelled_items: 300
  - prompt_models: [xlm-roberta-large]
    methods: [pet_lean]
    tasks: [subject_object]
    languages: [de]
    train_sizes: [250, 500]
    verbalizers: [terms]
    seeds: [0]
    lean: *lightest
    unlabelled_items: 300
  - prompt_models: [xlm-roberta-large]
    methods: [pet_lean]
    tasks: [case]
    languages: [de]
    train_sizes: [250, 500]
    verbalizers: [terms]
    seeds: [0]
