name: hubs-and-the-zoo
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - --prefer-binary
      - -e .[amr,book,lab,test]
