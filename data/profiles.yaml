# What each profile changes from the defaults in helpers/machinery/running/settings.py.
sample:
  treebank: sample
  examples: showcase
  counting_text: none
  model: distilbert-base-uncased
  chooser: bert-base-cased
  layers: [0, 2, 4, 6]
  rank: 32
  ranks: [2, 8, 32]
  substitution_seeds: 1
  survey_blocks: 2
  min_edges: 10
  tasks: [sample_noun_number, sample_gender]
  train_sizes: [32]
  verbalizers: [terms, permuted]
  methods: [majority, suffix, preceding_word, zero_shot, zero_shot_calibrated, probe, in_place,
            combined, pet_lean_ensemble, pet_lean]
  lean: {frozen: 0.92, epochs: 3, student_epochs: 3}
  decoders: [distilgpt2]
  minimal_pairs: [sample]
  agreement_treebanks: [sample]
  english_models: [distilbert-base-uncased, distilgpt2]
  multilingual_models: []
  treebank_items: 24
  edit_items: 12
  edit_layers: [2, 4]
  language_treebanks: [sample]
  language_models: [distilbert-base-uncased]
  report_language: sample
  report_pairs: [sample]

quick:
  train_sentences: 2000
  dev_sentences: 300
  test_sentences: 500
  layers: [0, 3, 5, 6, 7, 8]
  ranks: [8, 32, 128]
  substitution_seeds: 1
  min_edges: 100
  tasks: [case]
  languages: [de]
  pool_sentences: 500
  dev_items: 40
  test_items: 120
  unlabelled_items: 120
  methods: [majority, suffix, preceding_word, zero_shot, zero_shot_calibrated, probe, question,
            in_place, mask_before, pet_lean_ensemble, pet_lean]
  lean: {frozen: 0.84, epochs: 3, student_epochs: 6, student_batch: 4}  # few items need more passes
  agreement_treebanks: [English-EWT, de]
  agreement_sentences: 1600
  pair_items: 60
  treebank_items: 40
  nonsense_tasks: ["de:case"]
  edit_items: 20
  edit_layers: [4, 8]
  language_treebanks: [en, ru, id]
  language_models: [bert-base-multilingual-cased]
  language_sentences: 400
  report_items: 10

paper:
  examples: showcase
  reuse: true
  other_models: [bert-large-cased, roberta-base, gpt2, answerdotai/ModernBERT-base]
  ratings: [published]
  plan: published
  tasks: [tense, verb_number, noun_number, gender, case, subject_object, particle, pp_attachment,
          passive]
  train_sizes: [100, 250, 500]
  verbalizers: [terms, context]
  seeds: [0, 1]
  english_decoders: [HuggingFaceTB/SmolLM2-135M-Instruct, HuggingFaceTB/SmolLM2-360M-Instruct,
                     HuggingFaceTB/SmolLM2-1.7B-Instruct]
  more_english: [English-PUD, wikisplit]
  english_models: [bert-base-cased, gpt2, EleutherAI/pythia-160m, HuggingFaceTB/SmolLM2-135M]
  nonsense_tasks: ["de:noun_number", "de:gender", "de:case"]
  report_models: [bert-base-cased, roberta-base, answerdotai/ModernBERT-base,
                  distilbert-base-uncased, bert-base-multilingual-cased, gpt2, distilgpt2,
                  EleutherAI/pythia-160m, HuggingFaceTB/SmolLM2-135M, HuggingFaceTB/SmolLM2-360M]
