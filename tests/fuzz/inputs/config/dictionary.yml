Global: {model_name: tiny, shape: &shape [3, 48, 320]}
PreProcess:
  transform_ops:
  - Resize: {image_shape: *shape}
  - Keep: null
  - note: |
      two
      lines
PostProcess:
  name: CTCLabelDecode
  character_dict:
  - a
  - '!'
  - "\_"
  - "\u4e2d"
  - 文
  - !!str 0
