#!/bin/sh
# Serves $MODEL_BASE_PATH/$MODEL_NAME. Arguments are further flags, and overrule these.
name="${MODEL_NAME:-model}"
exec tensorflow_model_server --port=8500 --rest_api_port=8501 \
    --model_name="$name" --model_base_path="${MODEL_BASE_PATH:-/models}/$name" "$@"
