title: Two-Group Classification, Replicated
author: The twogroup contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build, dist, node_modules]
bibtex_bibfiles: [book/references.bib]

# The extension executes the chapters itself, since Jupyter Book's cache would
# keep old outputs after a change to the library.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

repository:
  branch: main

html:
  extra_footer: Text and figures under CC BY 4.0; code under the MIT licence.

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false # It needs over a gigabyte of fonts, and drops solutions.
  latex_documents:
    targetname: twogroup.tex

sphinx:
  recursive_update: true
  config:
    # Jupyter Book's own list, less Thebe, whose script raises an error in the browser.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
      - twogroup.publishing.extension
      - twogroup.publishing.pdf
      - twogroup.publishing.search
    language: en
    include_patterns: ["book/*.md"]
    # The extension hands each chapter to MyST-NB as an executed notebook.
    nb_custom_formats:
      .md: [nbformat.reads, { as_version: 4 }]
    nb_render_markdown_format: myst
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    myst_heading_anchors: 3
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    autodoc_member_order: bysource
    autodoc_typehints: none
    autodoc_preserve_defaults: true # Or a default path shows the builder's folders.
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    strip_signature_backslash: true # Or names such as loss_ lose their underscore.
    default_role: code
    toc_object_entries_show_parents: hide
    mathjax_path: tex-chtml-full.js
    mathjax3_config:
      chtml: { fontURL: ../_static }
      options: { enableMenu: false } # Its entries fetch scripts that the site lacks.
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [book.js]
    copybutton_exclude: .linenos, .gp, .go # An example's prompts and output.
    html_favicon: book/_static/favicon.svg
    html_copy_source: false
    html_use_index: false
    html_additional_pages: { search: search.html }
    html_context: { default_mode: auto }
    html_theme_options:
      use_download_button: false
      use_fullscreen_button: false
      navbar_persistent: []
    latex_table_style: [booktabs]
    latex_use_xindy: false
    latex_domain_indices: false
    latex_elements:
      papersize: a4paper
      extraclassoptions: oneside,openany
      figure_align: H
      printindex: ""
      releasename: Version
      maketitle: \setreleaseinfo{, commit \commit}\sphinxmaketitle
      tableofcontents: \renewcommand{\contentsname}{Contents}\setcounter{tocdepth}{1}\sphinxtableofcontents
      fvset: \fvset{fontsize=\footnotesize}
      fncychap: ""
      sphinxsetup: verbatimwithframe=false, VerbatimColor={gray}{0.95}, TitleColor={gray}{0}
      preamble: \usepackage{twogroup-print}
