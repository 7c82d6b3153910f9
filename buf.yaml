version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
    - COMMENTS
  ignore_only:
    # Clients look for error details under this package's standard name.
    PACKAGE_VERSION_SUFFIX:
      - proto/google/rpc
breaking:
  use:
    - FILE
