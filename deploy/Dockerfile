# deploy/image builds it, as does this from the root of the checkout:
#   docker build --file deploy/Dockerfile --tag agentic-html .
ARG BASE=docker.io/library/debian:bookworm-slim
# `given` takes the file agentic-html from the build's context, and compiles nothing.
ARG BINARY=compiled

FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
# With symbols, for profiles and backtraces.
RUN cargo build --release --locked --bin agentic-html --config profile.release.package.agentic-html.strip=false

FROM scratch AS compiled
COPY --from=build /source/target/release/agentic-html /

FROM scratch AS given
COPY agentic-html /

FROM ${BINARY} AS binary

FROM ${BASE}
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates chromium curl tini \
      fonts-dejavu-core fonts-liberation fonts-noto-cjk fonts-noto-color-emoji fonts-noto-core \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
 && useradd --uid 10001 --user-group --no-create-home --home-dir /data agentic-html \
 && install --directory --owner 10001 --group 0 --mode 770 /data
COPY --from=binary /agentic-html /usr/local/bin/

USER 10001
WORKDIR /data
ENV HOME=/data \
    AGENTIC_HTML_PROJECT=/data \
    AGENTIC_HTML_HOST=0.0.0.0 \
    AGENTIC_HTML_LOG_FORMAT=json \
    AGENTIC_HTML_METRICS_ADDRESS=0.0.0.0:9464
EXPOSE 4173 9464
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD curl --fail --silent --noproxy '*' "http://127.0.0.1:${AGENTIC_HTML_PORT:-4173}/v1/ready"
# tini reaps what the browsers leave behind.
ENTRYPOINT ["tini", "--", "agentic-html"]
CMD ["serve"]
