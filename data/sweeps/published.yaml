# The prompting jobs of the published edition, the most important first.
# What a grid leaves out comes from the profile: all nine tasks in all their languages, with mBERT
# and two seeds.
format: 1
profile: paper
grids:
  - methods: [majority, suffix, preceding_word, zero_shot, zero_shot_calibrated, probe, in_place]
    train_sizes: [100]
    verbalizers: [terms]
  - {methods: [fine_tune, mask_before, combined], train_sizes: [100], verbalizers: [terms], seeds: [0]}
  # The 32 setups of Tables 4 to 7.
  - {methods: [pet_lean_ensemble, pet_lean], train_sizes: [100], seeds: [0]}
  - methods: [pet_lean_ensemble, pet_lean]
    tasks: [case, subject_object]
    languages: [de]
    train_sizes: [250, 500]
    seeds: [0]
  - methods: [pet_lean_ensemble, pet_lean]
    tasks: [gender]
    languages: [de]
    train_sizes: [250, 500]
    verbalizers: [context]
    seeds: [0]
  # Tables 13 to 15.
  - {methods: [all_words, all_words_large], train_sizes: [100], verbalizers: [terms]}
  - {methods: [all_words_pet_lean], train_sizes: [100], verbalizers: [terms], seeds: [0]}
  - methods: [pet]
    tasks: [noun_number, gender, case]
    languages: [de]
    train_sizes: [100]
    verbalizers: [terms]
    seeds: [0]
  - {methods: [pet], tasks: [case], languages: [de], train_sizes: [500], verbalizers: [terms], seeds: [0]}
  # Does the meaning of the labels, or the place of the mask, do the work?
  - methods: [question]
    tasks: [noun_number, gender, case]
    languages: [de, is]
    train_sizes: [100]
    verbalizers: [terms]
    seeds: [0]
  - methods: [mask_before]
    tasks: [gender, case]
    languages: [de, is]
    train_sizes: [100]
    verbalizers: [context, arbitrary, permuted]
    seeds: [0]
  - prompt_models: [xlm-roberta-large]
    methods: [zero_shot, zero_shot_calibrated, probe, in_place]
    train_sizes: [100]
    verbalizers: [terms]
    seeds: [0]
  - prompt_models: [xlm-roberta-large]
    methods: [pet_lean_ensemble, pet_lean]
    tasks: [gender, case]
    languages: [de]
    train_sizes: [100]
    verbalizers: [terms]
    seeds: [0]
  - prompt_models: [xlm-roberta-large]
    methods: [all_words, all_words_large]
    train_sizes: [100]
    verbalizers: [terms]
    seeds: [0]
  # Second seeds.
  - {methods: [fine_tune, mask_before, combined], train_sizes: [100], verbalizers: [terms]}
  - {methods: [pet_lean_ensemble, pet_lean], train_sizes: [100], seeds: [1]}
  - {methods: [pet_lean_ensemble, pet_lean], tasks: [case, subject_object], languages: [de]}
  - {methods: [pet_lean_ensemble, pet_lean], tasks: [gender], languages: [de], verbalizers: [context]}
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
  # The teachers of its students that give one answer to every item.
  - prompt_models: [xlm-roberta-large]
    methods: [pet_lean_ensemble]
    tasks: [gender]
    languages: [de]
    verbalizers: [context]
    train_sizes: [100, 250, 500]
    seeds: [0]
    lean: *lighter
    unlabelled_items: 300
  - prompt_models: [xlm-roberta-large]
    methods: [pet_lean_ensemble]
    tasks: [case]
    languages: [is]
    train_sizes: [100]
    verbalizers: [terms]
    seeds: [0]
    lean: *lighter
    unlabelled_items: 300
  - prompt_models: [xlm-roberta-large]
    methods: [pet_lean_ensemble]
    tasks: [case]
    languages: [de]
    train_sizes: [250]
    verbalizers: [context]
    seeds: [0]
    lean: *lighter
    unlabelled_items: 300
  # Is case badly asked, or undertrained?
  - methods: [question, mask_before, question_long, mask_before_long, probe, probe_determiner,
              question_marked, question_patient, question_marked_patient]
    tasks: [case]
    train_sizes: [100]
    verbalizers: [terms]
    seeds: [0]
    training_sets: 5
  # Syntax, read off a tree probe.
  - {methods: [word_order, tree_english, tree_own], train_sizes: [100], verbalizers: [terms]}
  - prompt_models: [HuggingFaceTB/SmolLM2-135M-Instruct]
    methods: [decoder_zero_shot, decoder_zero_shot_calibrated, decoder_few_shot,
              decoder_few_shot_calibrated]
    languages: [de]
    train_sizes: [100]
    verbalizers: [terms]
    test_items: 100
