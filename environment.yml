# The programs that the local cloud, the tests and the benchmark run. bin/landfall installs them once.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=24
  - python=3.13
  - pulumi-core=3.125.0
  - terraform-provider-aws=6.46.0
  - moto=5.1.22
  - antlr4-python3-runtime
  - jsonpath-ng
  - docker-py
  - pyyaml
  - opentofu
  - actionlint=1.7.12
