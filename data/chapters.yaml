# The chapters, in order. A chapter `needs` those whose results it reads, and they run first.
# It may write only its own `tables` (in results/), `files` and `findings`. A finding stands under
# the heading that shows it; in its name, {braces} stand for any such value.
01_datasets:
  part: Trees in the vectors
  study: structural
  tables: [corpus, chain]
02_substitution:
  part: Trees in the vectors
  study: structural
  tables: [example, funnel]
  files: [sentences/*.conllu]
  findings:
    The whole test set: [replaced, parse_kept]
03_validation:
  part: Trees in the vectors
  study: structural
  tables: [validation, filter, attention, agreement]
  findings:
    Did the meaning break?: [surprisal_rise]
    Does a parser see the same tree?: [parse_kept_filter_first]
    Are the twins grammatical?: [grammatical, grammatical_loose]
    The rater study: [raters]
04_probes:
  part: Trees in the vectors
  study: structural
  tables: [probes, probe_controls]
  files: [probes/*-distance-*, probes/*-depth-*]
  findings:
    Against the floors: [probe_uuas, probe_over_chain, probe_over_floors]
05_anomaly:
  part: Trees in the vectors
  study: structural
  tables: [conditions, steps, dose, place, retraining, conventions, banks, shift,
           shift_relations, edges.csv.gz]
  files: [twins/*.conllu, probes/others/*]
  findings:
    The paper's experiment: ["original_{subset}", "twin_{subset}", "drop_{subset}"]
    What is the drop made of?: [changed_words, broken_meaning, rare_words]
    Which twins hurt most?: [llr_over_random, signed_over_matched, llr_over_jabberwocky,
                             drop_jabberwocky]
    Other probes and other models: [perceptron_extra_drop, drop_worst_model]
    Is the probe to blame?: [retraining_gain, unseen_bank_extra_drop]
    Why is the paper's drop so large?: [drop_loose, drop_loose_parser, twin_shifted,
      drop_shifted]
    Your own sentences: [drop_own]
06_errors:
  part: Trees in the vectors
  study: structural
  tables: [relations, t_test, regression]
  findings:
    By relation: [loss_det, loss_punct]
    The paper's test: [t_test, closed_open_ahead]
    Word class or replacement?: [open_open_adjusted, open_open_beyond_replacement]
    What else goes with breaking?: [association_protects]
07_tasks:
  part: Asking the model
  study: prompting
  tables: [task_sizes, task_labels]
08_prompting:
  part: Asking the model
  study: prompting
  tables: [prompting, confusion, student_steps]
  findings:
    Which questions can it answer?: ["{method} {language} {task}"]
    Does the lean recipe change the answer?: [pet_lean over pet]
    Do more labels help?: [more labels, "more labels with {model}",
      "{method} {language} {task} {labels}", "{method} {language} {task} {labels} with {model}"]
    What gets confused?: [rare labels missed]
    Setup by setup: ["{model} {method} {language} {task} {verbalizer}"]
09_comparison:
  part: Asking the model
  study: prompting
  tables: [methods, verbalizers, effects_by_task, clues, case_crossing, plateau, training_sets,
           models]
  findings:
    Head to head: [combined, majority, suffix, mask_before, "{method} over {method}",
      mask_before over question elsewhere]
    Does the prompt's meaning do any work?: ["{method} {verbalizer}"]
    Is case out of reach?: ["case {language}", "{method} over {method} on case {language}"]
    The paper's probes: [probe beats pet on case, pet harms probing, "{model} {method}"]
10_verdict:
  part: The verdict
  tables: [claims, coverage]
  needs: [02_substitution, 03_validation, 04_probes, 05_anomaly, 06_errors, 08_prompting,
          09_comparison]
11_sharper:
  part: Further questions
  study: structural
  tables: [learning_curves, sharper_controls, description_lengths, sharper_drops,
           sharper_extra_drops, sharper_faults]
  files: [probes/*-neighbour-*, probes/*-labelled-*, probes/*-depprobe-*]
  findings:
    How much is there, and from how few trees?: [neighbour_uuas, neighbour_over_distance,
      labelled_uas, labelled_las, depprobe_las]
    The model's work, or the probe's?: [labelled_selectivity, labelled_wider_lead,
      labelled_head_bits]
    Does a better probe lean more on meaning?: [labelled_drop, labelled_extra_drop, rise_edge_missing,
      rise_wrong_direction, rise_wrong_label]
12_agreement:
  part: Further questions
  study: behaviour
  tables: [minimal_pairs, difficulty, agreement_drops, agreement_distances, pair_lengths,
           people_and_models, edges_and_verbs, features_in_nonsense]
  findings:
    Where nonsense hurts: ["{group}_verbs_lost_to_{version}", attractor_over_adjacent,
      "attractor_over_adjacent in {name}"]
    Is it the meaning?: [attractor_lost_to_misfits, attractor_lost_in_sound_twins]
    Pairs that others have published: [nonce_verbs_lost]
    Do people need meaning there too?: ["{group}_lost_by_people", people_attractor_over_distant]
    Does the probe lose the same attachments?: ["{group}_edges_lost"]
    When the probe loses the subject, does the model?: [wrong_verb_with_lost_edge]
13_interventions:
  part: Further questions
  study: behaviour
  tables: [causal, interventions]
  findings:
    Four ways to find it: ["share_of_{direction}_in_{version}", swap_over_random]
    Could the search find anything?: [das_over_arbitrary]
    Does a direction learnt on sense work on nonsense?: ["das_share_lost_to_{version}",
      das_on_nonsense_over_das]
    Does the model use the tree?: ["{construction} over controls"]
14_beyond:
  part: Further questions
  study: prompting
  tables: [syntax_from_trees, decoders, decoder_gap]
  findings:
    Read the answer off a tree: ["{method} {language} {task} over word_order"]
    Does a decoder say what it knows?: ["{way} of {model}", "{way} over asking in {model}", floor in English]
    A language that it hardly knows: ["{model} {method} over chance"]
15_conclusion:
  part: Conclusion
  needs: [02_substitution, 03_validation, 04_probes, 05_anomaly, 06_errors, 08_prompting,
          09_comparison, 10_verdict, 11_sharper, 12_agreement, 13_interventions, 14_beyond]
16_languages:
  part: Beyond the papers
  study: languages
  tables: [languages, language_agreement]
  files: [twins/languages/*.conllu, pairs/*.jsonl, probes/languages/*]
  findings:
    What a probe finds in each language: [languages_over_floors]
    What nonsense costs: [languages_drop, languages_drop_sound, languages_drop_like_dose]
    A probe that never saw the language: [unseen_language_extra_drop, "languages_las_{source}"]
    Agreement, where a language has it: [languages_attractor_over_adjacent]
17_report:
  part: Beyond the papers
  study: report
  tables: [report, report_differences, items-cards.csv.gz]
  files: [report.html]
  findings:
    Does a better probe score go with better behaviour?: [probe_and_pairs_correlation]
