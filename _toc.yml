# `make publish` writes this from data/chapters.yaml.
format: jb-book
root: book/index
parts:
- caption: Start here
  chapters:
  - file: book/setup
  - file: book/teaching
- caption: Trees in the vectors
  chapters:
  - file: notebooks/01_datasets
  - file: notebooks/02_substitution
  - file: notebooks/03_validation
  - file: notebooks/04_probes
  - file: notebooks/05_anomaly
  - file: notebooks/06_errors
- caption: Asking the model
  chapters:
  - file: notebooks/07_tasks
  - file: notebooks/08_prompting
  - file: notebooks/09_comparison
- caption: The verdict
  chapters:
  - file: notebooks/10_verdict
- caption: Further questions
  chapters:
  - file: notebooks/11_sharper
  - file: notebooks/12_agreement
  - file: notebooks/13_interventions
  - file: notebooks/14_beyond
- caption: Conclusion
  chapters:
  - file: notebooks/15_conclusion
- caption: Beyond the papers
  chapters:
  - file: notebooks/16_languages
  - file: notebooks/17_report
- caption: Reference
  chapters:
  - file: book/glossary
  - file: book/bibliography
