# What the last release lets users rely on. `./dev names` writes it at each release.
version: 1
release: f8ed84588fff334b128ba4f4716d6e17ea3b2c81
names:
  Helm values: [affinity, auth, auth.tokenSecretName, autoscaling, autoscaling.enabled, autoscaling.extraMetrics,
    autoscaling.maxReplicas, autoscaling.minReplicas, autoscaling.targetCPUUtilizationPercentage, dashboard,
    dashboard.enabled, dashboard.labels, enabled, global, image, image.digest, image.pullPolicy, image.pullSecrets,
    image.repository, image.tag, networkPolicy, networkPolicy.callers, networkPolicy.enabled, networkPolicy.scrapers,
    nodeSelector, podAnnotations, podDisruptionBudget, podDisruptionBudget.enabled, podDisruptionBudget.maxUnavailable,
    podLabels, podSecurityContext, priorityClassName, prometheusRule, prometheusRule.enabled, prometheusRule.labels,
    replicaCount, resources, resources.limits, resources.requests, server, server.flags, server.isolation,
    server.jobMemoryGiB, server.shutdownDelaySeconds, server.shutdownTimeoutSeconds, server.spoolGiB,
    server.workers, service, service.annotations, service.port, service.type, serviceMonitor, serviceMonitor.enabled,
    serviceMonitor.interval, serviceMonitor.labels, tls, tls.clientCaSecretName, tls.secretName, tolerations,
    topologySpreadConstraints]
  JSON keys of a failure: [kind, problem_count, problems]
  JSON keys of convert: [artifacts, converter_version, format, inputs, ir_version, node_count, options,
    outputs, replaced_weight_count, stage_times, trtexec_command, warnings]
  JSON keys of inspect: [format, inputs, lowest_opset, operators, outputs, problems, tensors, weight_bytes,
    weight_count]
  JSON keys of the log: [draining.event, draining.level, draining.time, request.backend, request.code,
    request.event, request.level, request.peer, request.queue_seconds, request.reason, request.received_bytes,
    request.request_id, request.rpc, request.seconds, request.sent_bytes, request.time, serving.event,
    serving.health_listen, serving.isolation, serving.level, serving.listen, serving.metrics_listen, serving.time,
    serving.version, serving.workers, stopped.event, stopped.level, stopped.time]
  alerts: [P2oDown, P2oInternalErrors, P2oRefusingCalls, P2oServerDown, P2oSlowQueue, P2oSpoolNearlyFull,
    P2oWorkerCrashed]
  arguments of p2o_client.Client.__init__: [address, address at 1, self, self at 0, timeout, timeout optional,
    tls, tls optional, tls_ca, tls_ca optional, tls_cert, tls_cert optional, tls_key, tls_key optional,
    token_file, token_file optional]
  arguments of p2o_client.Client.capabilities: [self, self at 0, timeout, timeout optional]
  arguments of p2o_client.Client.close: [self, self at 0]
  arguments of p2o_client.Client.convert: ['**', calibration_file, calibration_file optional, model, model
      at 1, output, output at 2, output optional, params, params optional, self, self at 0, timeout, timeout
      optional, weights, weights optional]
  arguments of p2o_client.Client.convert_checkpoint: ['**', output, output at 2, self, self at 0, source,
    source at 1, timeout, timeout optional]
  arguments of p2o_client.Client.inspect: ['**', model, model at 1, self, self at 0, tensors, tensors
      optional, timeout, timeout optional]
  arguments of p2o_client.DeadlineExceededError.__init__: [problem_count, problem_count at 2, problem_count
      optional, problems, problems at 1, self, self at 0]
  arguments of p2o_client.Error.__init__: [problem_count, problem_count at 2, problem_count optional,
    problems, problems at 1, self, self at 0]
  arguments of p2o_client.InternalError.__init__: [problem_count, problem_count at 2, problem_count optional,
    problems, problems at 1, self, self at 0]
  arguments of p2o_client.InvalidInputError.__init__: [problem_count, problem_count at 2, problem_count
      optional, problems, problems at 1, self, self at 0]
  arguments of p2o_client.LimitExceededError.__init__: [problem_count, problem_count at 2, problem_count
      optional, problems, problems at 1, self, self at 0]
  arguments of p2o_client.MismatchError.__init__: [problem_count, problem_count at 2, problem_count optional,
    problems, problems at 1, self, self at 0]
  arguments of p2o_client.UnavailableError.__init__: [problem_count, problem_count at 2, problem_count
      optional, problems, problems at 1, self, self at 0]
  arguments of p2o_client.UnsupportedError.__init__: [problem_count, problem_count at 2, problem_count
      optional, problems, problems at 1, self, self at 0]
  arguments of p2o_client.command.c_paddle_to_onnx: ['**', auto_upgrade_opset, auto_upgrade_opset at 4,
    auto_upgrade_opset optional, calibration_file, calibration_file at 10, calibration_file optional,
    deploy_backend, deploy_backend at 9, deploy_backend optional, enable_experimental_op, enable_experimental_op
      at 7, enable_experimental_op optional, enable_onnx_checker, enable_onnx_checker at 6, enable_onnx_checker
      optional, enable_optimize, enable_optimize at 8, enable_optimize optional, export_fp16_model, export_fp16_model
      at 12, export_fp16_model optional, external_file, external_file at 11, external_file optional, model_file,
    model_file at 0, opset_version, opset_version at 3, opset_version optional, params_file, params_file
      at 1, params_file optional, save_file, save_file at 2, save_file optional, verbose, verbose at 5,
    verbose optional]
  arguments of p2o_client.command.program2onnx: ['**', auto_update_opset, auto_update_opset at 9, auto_update_opset
      optional, enable_onnx_checker, enable_onnx_checker at 5, enable_onnx_checker optional, input_shape_dict,
    input_shape_dict at 7, input_shape_dict optional, model_dir, model_dir at 0, model_filename, model_filename
      at 2, model_filename optional, operator_export_type, operator_export_type at 6, operator_export_type
      optional, opset_version, opset_version at 4, opset_version optional, output_names, output_names
      at 8, output_names optional, params_filename, params_filename at 3, params_filename optional, save_file,
    save_file at 1, save_file optional]
  arguments of p2o_client.convert: ['**', calibration_file, calibration_file optional, input_spec, input_spec
      optional, model, model at 0, output, output at 1, output optional, params, params optional, server,
    server optional, timeout, timeout optional, verify, verify optional, verify_inputs, verify_inputs
      optional, weights, weights optional]
  arguments of p2o_client.convert_checkpoint: ['**', output, output at 1, server, server optional, source,
    source at 0, timeout, timeout optional]
  arguments of p2o_client.dygraph2onnx: ['**', input_spec, input_spec at 2, input_spec optional, layer,
    layer at 0, opset_version, opset_version at 3, opset_version optional, save_file, save_file at 1,
    save_file optional]
  arguments of p2o_client.export: ['*', '**', auto_upgrade_opset, auto_upgrade_opset at 4, auto_upgrade_opset
      optional, model_file, model_file optional, model_filename, model_filename at 0, model_filename optional,
    opset_version, opset_version at 3, opset_version optional, params_file, params_file optional, params_filename,
    params_filename at 1, params_filename optional, save_file, save_file at 2, save_file optional]
  arguments of p2o_client.export_onnx: ['**', auto_update_opset, auto_update_opset at 6, auto_update_opset
      optional, enable_onnx_checker, enable_onnx_checker at 3, enable_onnx_checker optional, operator_export_type,
    operator_export_type at 4, operator_export_type optional, opset_version, opset_version at 2, opset_version
      optional, output_names, output_names at 7, output_names optional, paddle_graph, paddle_graph at
      0, save_file, save_file at 1, save_file optional, verbose, verbose at 5, verbose optional]
  arguments of p2o_client.inspect: ['**', input_spec, input_spec optional, model, model at 0, server,
    server optional, tensors, tensors optional, timeout, timeout optional]
  arguments of p2o_client.program2onnx: ['**', auto_update_opset, auto_update_opset at 8, auto_update_opset
      optional, enable_onnx_checker, enable_onnx_checker at 6, enable_onnx_checker optional, feed_var_names,
    feed_var_names at 3, feed_var_names optional, operator_export_type, operator_export_type at 7, operator_export_type
      optional, opset_version, opset_version at 5, opset_version optional, program, program at 0, save_file,
    save_file at 2, save_file optional, scope, scope at 1, scope optional, target_vars, target_vars at
      4, target_vars optional]
  arguments of p2o_client.record: [input_shapes, input_shapes optional, input_spec, input_spec optional,
    inputs, inputs at 2, inputs optional, model, model at 0, output, output at 1, params, params optional,
    seed, seed optional]
  arguments of p2o_client.run_convert: [input_shape_dict, input_shape_dict at 1, input_shape_dict optional,
    model, model at 0, opset_version, opset_version at 3, opset_version optional, scope, scope at 2, scope
      optional]
  arguments of p2o_client.verify: [against, against at 1, half, half optional, model, model at 0, tolerance,
    tolerance optional]
  fields of Artifact: [kind, name, sha256, size]
  fields of Capabilities: [backends, converter_version, default_opset, formats, max_opset, min_opset,
    operators]
  fields of CheckpointContents: [dropped, format, path, tensors]
  fields of CheckpointOptions: [bert_config, bert_names, format, fp16, keep_optimizer, only, renames,
    sha256, strip_prefix]
  fields of CheckpointReport: [artifacts, contents, converter_version, fp16, options, stage_times, warnings]
  fields of CheckpointTensor: [optimizer_state, source_name, tensor]
  fields of Chunk: [crc32c, data, file_name, offset]
  fields of Comparison: [detail, error, largest_difference, match, name, node, run]
  fields of ConvertCheckpointHeader: [checkpoint, files, options]
  fields of ConvertCheckpointRequest: [chunk, header]
  fields of ConvertCheckpointResponse: [artifact, chunk, progress, report]
  fields of ConvertHeader: [checkpoint, files, graph_file, options, params_file]
  fields of ConvertOptions: [backend, custom_ops, exact_opset, explicit_quantization, external_data, external_data_name,
    fp16, fp16_io, fuse_quantization, input_shapes, keep_fp32, metadata, nms, no_check, no_optimize, only_weights,
    opset, outputs, renames, sha256, tensorrt_version]
  fields of ConvertRequest: [chunk, header]
  fields of ConvertResponse: [artifact, chunk, progress, report]
  fields of CustomOp: [domain, name, operator]
  fields of Dimension: [name, size]
  fields of DroppedEntry: [name, reason]
  fields of FileInfo: [name, size]
  fields of Fp16Summary: [clamped_elements, float32_nodes, flushed_elements]
  fields of GetCapabilitiesResponse: [capabilities, limits]
  fields of InnerTensor: [operator, tensor]
  fields of InputShape: [name, shape]
  fields of InspectHeader: [checkpoint, files, graph_file, list_tensors, options]
  fields of InspectRequest: [chunk, header]
  fields of InspectResponse: [inspection]
  fields of Inspection: [checkpoint, format, inputs, lowest_opset, operators, outputs, problems, tensors,
    weight_bytes, weight_count]
  fields of OperatorCount: [count, operator]
  fields of Overflow: [in_interface, keep_fp32, magnitude, node, run, tensor]
  fields of Problem: [count, location, message, operator, reason, remedy]
  fields of Progress: [done_bytes, stage, total_bytes]
  fields of Rename: [new_name, old_name]
  fields of Report: [artifacts, converter_version, format, fp16, inputs, ir_version, node_count, options,
    outputs, replaced_weight_count, stage_times, trtexec_command, warnings]
  fields of ServerLimits: [job_timeout_seconds, max_expanded_bytes, max_files, max_graph_bytes, max_job_memory_bytes,
    max_message_bytes, max_nesting, max_operators, max_output_bytes, max_queue, max_spool_bytes, max_upload_bytes,
    stall_timeout_seconds]
  fields of StageTime: [seconds, stage]
  fields of TensorInfo: [dtype, name, shape]
  fields of Verification: [first_difference, first_drift, intermediate_count, match, outputs, overflow,
    rounding, runtime_version, tolerance, unrecorded_outputs, unused_arrays]
  flags of export_nlp: [--fp16, --help, --model_path, --model_type, --opset_version, --output_path, --server,
    --verify, -h]
  flags of p2o-client: [--help, --version, -h]
  flags of p2o-client checkpoint: [--bert-config, --bert-names, --bert_config_file, --fp16, --help, --json,
    --keep-optimizer, --only, --output, --pytorch_dump_path, --rename, --server, --sha256, --strip-prefix,
    --tf_checkpoint_path, --timeout, --tls, --tls-ca, --tls-cert, --tls-key, --token-file, -h, -o]
  flags of p2o-client convert: [--backend, --calibration-file, --custom-op, --exact-opset, --explicit-quantization,
    --external-data, --external-data-name, --fp16, --fp16-io, --fuse-quantization, --help, --input-shape,
    --json, --keep-fp32, --metadata, --nms, --no-check, --no-optimize, --only, --opset, --output, --outputs,
    --params, --rename, --server, --sha256, --tensorrt-version, --timeout, --tls, --tls-ca, --tls-cert,
    --tls-key, --token-file, --weights, -h, -o]
  flags of p2o-client inspect: [--custom-op, --help, --input-shape, --json, --nms, --outputs, --server,
    --tensors, --timeout, --tls, --tls-ca, --tls-cert, --tls-key, --token-file, -h]
  flags of p2o-client verify: [--against, --half, --help, --json, --tolerance, -h]
  flags of p2o-server: [--health-listen, --help, --isolation, --job-timeout, --listen, --log-level, --max-connection-age,
    --max-expanded-bytes, --max-files, --max-graph-bytes, --max-job-memory-bytes, --max-nesting, --max-operators,
    --max-output-bytes, --max-queue, --max-spool-bytes, --max-upload-bytes, --metrics-listen, --shutdown-delay,
    --shutdown-timeout, --spool-dir, --stall-timeout, --tls-cert, --tls-client-ca, --tls-key, --token-file,
    --version, --workers, -h]
  flags of paddle2onnx: [--custom_ops, --deploy_backend, --enable_auto_update_opset, --enable_dev_version,
    --enable_dist_prim_all, --enable_onnx_checker, --enable_optimization, --enable_paddle_fallback, --enable_verbose,
    --export_fp16_model, --external_filename, --help, --input_shape_dict, --model_dir, --model_filename,
    --opset_version, --optimize_tool, --output_names, --params_filename, --save_calibration_file, --save_file,
    --version, -d, -h, -isd, -m, -mf, -on, -ov, -pf, -s, -v]
  members of p2o_client.Artifact: [data, kind, name, path, sha256, size]
  members of p2o_client.Capabilities: [backends, converter_version, default_opset, limits, operators,
    opsets]
  members of p2o_client.CheckpointContents: [dropped, format, path, tensors]
  members of p2o_client.CheckpointOptions: [bert_config, bert_names, fp16, keep_optimizer, only, renames,
    sha256, strip_prefix]
  members of p2o_client.CheckpointReport: [artifacts, contents, converter_version, fp16, stage_seconds,
    warnings]
  members of p2o_client.CheckpointTensor: [dtype, is TensorInfo, name, optimizer_state, shape, source_name]
  members of p2o_client.Client: [__enter__, capabilities, close, convert, convert_checkpoint, inspect]
  members of p2o_client.Comparison: [detail, error, largest_difference, match, name, run]
  members of p2o_client.ConvertOptions: [backend, custom_ops, exact_opset, explicit_quantization, external_data,
    external_data_name, fp16, fp16_io, fuse_quantization, input_shapes, keep_fp32, metadata, nms, no_check,
    no_optimize, only_weights, opset, outputs, renames, sha256, tensorrt_version]
  members of p2o_client.DeadlineExceededError: [is Error, is UnavailableError, of, problem_count, problems,
    reason]
  members of p2o_client.Error: [of, problem_count, problems, reason]
  members of p2o_client.Fp16Summary: [clamped_elements, float32_nodes, flushed_elements]
  members of p2o_client.InnerTensor: [dtype, is TensorInfo, name, operator, shape]
  members of p2o_client.InspectOptions: [custom_ops, input_shapes, nms, outputs]
  members of p2o_client.Inspection: [checkpoint, format, inputs, lowest_opset, operators, outputs, problems,
    tensors, weight_bytes, weight_count]
  members of p2o_client.InternalError: [is Error, of, problem_count, problems, reason]
  members of p2o_client.InvalidInputError: [is Error, of, problem_count, problems, reason]
  members of p2o_client.LimitExceededError: [is Error, of, problem_count, problems, reason]
  members of p2o_client.MismatchError: [is Error, of, problem_count, problems, reason, verification]
  members of p2o_client.Problem: [count, location, message, operator, reason, remedy]
  members of p2o_client.Report: [artifacts, converter_version, format, fp16, inputs, ir_version, model,
    node_count, opset, options, outputs, replaced_weight_count, stage_seconds, trtexec_command, verification,
    warnings]
  members of p2o_client.TensorInfo: [dtype, name, shape]
  members of p2o_client.UnavailableError: [is Error, of, problem_count, problems, reason]
  members of p2o_client.UnsupportedError: [is Error, of, problem_count, problems, reason]
  members of p2o_client.Verification: [details, first_difference, match, outputs, tolerance]
  metrics: [p2o_build_info by version, p2o_build_info gauge, p2o_busy_workers gauge, p2o_output_size_bytes
      histogram, p2o_process_cpu_seconds_total counter, p2o_process_open_fds gauge, p2o_process_resident_memory_bytes
      gauge, p2o_process_start_time_seconds gauge, p2o_queue_capacity gauge, p2o_queue_duration_seconds
      histogram, p2o_queue_length gauge, p2o_received_bytes_total counter, p2o_request_duration_seconds
      histogram, p2o_request_duration_seconds_bucket by rpc, p2o_request_duration_seconds_count by rpc,
    p2o_request_duration_seconds_sum by rpc, p2o_requests_total by backend, p2o_requests_total by code,
    p2o_requests_total by rpc, p2o_requests_total counter, p2o_sent_bytes_total counter, p2o_spool_bytes
      gauge, p2o_spool_capacity_bytes gauge, p2o_stage_duration_seconds histogram, p2o_stage_duration_seconds_bucket
      by stage, p2o_stage_duration_seconds_count by stage, p2o_stage_duration_seconds_sum by stage, p2o_upload_size_bytes
      histogram, p2o_worker_crashes_total counter, p2o_workers gauge]
  names of p2o_client: [Artifact, Capabilities, CheckpointContents, CheckpointOptions, CheckpointReport,
    CheckpointTensor, Client, Comparison, ConvertOptions, DeadlineExceededError, Error, Fp16Summary, InnerTensor,
    InspectOptions, Inspection, InternalError, InvalidInputError, LimitExceededError, MismatchError, Problem,
    Report, TensorInfo, UnavailableError, UnsupportedError, Verification, command, convert, convert_checkpoint,
    dygraph2onnx, export, export_onnx, inspect, program2onnx, record, run_convert, stand_in_for_paddle2onnx,
    verify]
  names of p2o_client.command: [c_paddle_to_onnx, program2onnx]
  values of ArtifactKind: [ARTIFACT_KIND_CALIBRATION_CACHE, ARTIFACT_KIND_CHECKPOINT, ARTIFACT_KIND_CONFIG,
    ARTIFACT_KIND_EXTERNAL_DATA, ARTIFACT_KIND_MODEL, ARTIFACT_KIND_TENSOR_RANGES, ARTIFACT_KIND_UNSPECIFIED,
    ARTIFACT_KIND_VARIABLE]
  values of Backend: [BACKEND_ONNXRUNTIME, BACKEND_OTHERS, BACKEND_RKNN, BACKEND_TENSORRT, BACKEND_UNSPECIFIED]
  values of BertNames: [BERT_NAMES_BARE_ENCODER, BERT_NAMES_PADDLENLP, BERT_NAMES_TRANSFORMERS, BERT_NAMES_UNSPECIFIED]
  values of CheckpointFormat: [CHECKPOINT_FORMAT_PADDLE_FOLDER, CHECKPOINT_FORMAT_PDPARAMS, CHECKPOINT_FORMAT_PYTORCH,
    CHECKPOINT_FORMAT_SAFETENSORS, CHECKPOINT_FORMAT_TENSORFLOW, CHECKPOINT_FORMAT_UNSPECIFIED]
  values of DropReason: [DROP_REASON_NOT_A_TENSOR, DROP_REASON_NOT_NUMERIC, DROP_REASON_NOT_SELECTED,
    DROP_REASON_OPTIMIZER_STATE, DROP_REASON_UNSPECIFIED]
  values of ModelFormat: [MODEL_FORMAT_PIR, MODEL_FORMAT_PROTOBUF, MODEL_FORMAT_UNSPECIFIED]
  values of NmsMode: [NMS_MODE_NONE, NMS_MODE_PADDED, NMS_MODE_PADDLE, NMS_MODE_UNSPECIFIED]
  values of Rounding: [ROUNDING_AS_DECLARED, ROUNDING_AS_FP16_WOULD, ROUNDING_NONE]
  values of Stage: [STAGE_CHECK, STAGE_LEGALIZE, STAGE_LOWER, STAGE_QUEUE, STAGE_READ, STAGE_SIMPLIFY,
    STAGE_UNPACK, STAGE_UNSPECIFIED, STAGE_WRITE]
  variables of p2o-client checkpoint: [P2O_SERVER]
  variables of p2o-client convert: [P2O_SERVER]
  variables of p2o-client inspect: [P2O_SERVER]
  variables of p2o-server: [P2O_HEALTH_LISTEN, P2O_ISOLATION, P2O_JOB_TIMEOUT, P2O_LISTEN, P2O_LOG_LEVEL,
    P2O_MAX_CONNECTION_AGE, P2O_MAX_EXPANDED_BYTES, P2O_MAX_FILES, P2O_MAX_GRAPH_BYTES, P2O_MAX_JOB_MEMORY_BYTES,
    P2O_MAX_NESTING, P2O_MAX_OPERATORS, P2O_MAX_OUTPUT_BYTES, P2O_MAX_QUEUE, P2O_MAX_SPOOL_BYTES, P2O_MAX_UPLOAD_BYTES,
    P2O_METRICS_LISTEN, P2O_SHUTDOWN_DELAY, P2O_SHUTDOWN_TIMEOUT, P2O_SPOOL_DIR, P2O_STALL_TIMEOUT, P2O_TLS_CERT,
    P2O_TLS_CLIENT_CA, P2O_TLS_KEY, P2O_TOKEN_FILE, P2O_WORKERS]
  variables of p2o_client: [P2O_CLIENT, P2O_SERVER]
