# An image with p2o-server and p2o-client. Both bases must be x86-64 with glibc 2.34 or later, and the first must have apt.
ARG BASE_IMAGE=debian:12-slim
ARG BUILD_IMAGE=${BASE_IMAGE}

FROM ${BUILD_IMAGE} AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3-pip \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY . .
# Where ./dev keeps the toolchain and the compiler's cache, so that a second build is quick.
ARG XDG_CACHE_HOME=/cache
ARG LANG=C.UTF-8
RUN --mount=type=cache,target=/cache ./dev package --bundle-only

FROM ${BASE_IMAGE}
LABEL org.opencontainers.image.title="p2o" \
      org.opencontainers.image.description="Converts PaddlePaddle models to ONNX" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /src/build/bundle /opt/p2o
# On this address the server starts only with tokens, client certificates or P2O_ALLOW_ANONYMOUS=true.
ENV PATH=/opt/p2o/bin:/usr/local/bin:/usr/bin:/bin \
    P2O_LISTEN=0.0.0.0:50051 \
    P2O_METRICS_LISTEN=0.0.0.0:9464
# A number, because Kubernetes cannot tell whether a name is root.
USER 65532:65532
EXPOSE 50051 9464
ENTRYPOINT ["p2o-server"]
