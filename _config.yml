title: Colorless Green Probes
author: The Colorless Green Probes authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "runs", "_build", "dist", "**.ipynb_checkpoints"]
execute:
  execute_notebooks: "off"
parse:
  myst_enable_extensions: [dollarmath, colon_fence, deflist]
html:
  favicon: book/live/icon.svg
sphinx:
  recursive_update: true
  local_extensions:
    offline: book/ext
    reader: book/ext
    live: book/ext
    terms: book/ext
  config:
    mathjax_path: tex-svg-full.js
    myst_heading_anchors: 2
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_static_path: [book/static/book.css, book/static/ledger.css, book/static/scrolling.js,
                       book/static/searching.js, book/static/sorting.js]
    html_css_files: [ledger.css, book.css]
    html_context: {default_mode: auto}
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
