# yaml-language-server: $schema=../.specc/config.schema.json
runner: {path: .}
