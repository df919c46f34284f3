# `args` names the presets. Any included header can change the output, so the hooks run on every commit.
- id: bindsmith-check
  name: bindsmith check
  description: Fail if the generated bindings are out of date.
  entry: bindsmith check
  language: python
  pass_filenames: false
  always_run: true
- id: bindsmith-generate
  name: bindsmith generate
  description: Regenerate the bindings.
  entry: bindsmith generate
  language: python
  pass_filenames: false
  always_run: true
