fabcheck_module(reporters
  SOURCES doctor.c headline.c html.c html_data.c results_json.c junit.c markdown.c reports.c suspect_text.c
          terminal.c xml.c
  USES model)
fabcheck_embed(reporters html_page html/page.html)
fabcheck_embed(reporters html_style html/style.css)
fabcheck_embed(reporters html_script
  html/dom.js html/figures.js html/data.js html/filter.js html/results.js html/causes.js
  html/shades.js html/grid.js html/maps.js html/curves.js html/baseline.js html/hosts.js
  html/main.js)
