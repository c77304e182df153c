# A stand-in for the tensorflow/serving image. See docs/serving.md.
ARG PYTHON=3.12

FROM python:${PYTHON}-bookworm AS build
ARG EXTRAS=serve
COPY . /source
RUN python -m venv /opt/tfless && /opt/tfless/bin/pip install --no-cache-dir "/source[${EXTRAS}]"

FROM python:${PYTHON}-slim-bookworm
COPY --from=build /opt/tfless /opt/tfless
COPY docker/ /usr/bin/
ENV PATH=/opt/tfless/bin:$PATH MODEL_BASE_PATH=/models MODEL_NAME=model
RUN mkdir /models
USER 65534:65534
EXPOSE 8500 8501
ENTRYPOINT ["/usr/bin/tf_serving_entrypoint.sh"]
