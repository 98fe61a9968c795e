# From the root of the checkout: docker build --file deploy/Dockerfile --tag agentic-html .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin agentic-html

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates chromium tini \
      fonts-dejavu-core fonts-liberation fonts-noto-cjk fonts-noto-color-emoji fonts-noto-core \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home --home-dir /data agentic-html
COPY --from=build /source/target/release/agentic-html /usr/local/bin/

USER 10001
WORKDIR /data
ENV AGENTIC_HTML_PROJECT=/data \
    AGENTIC_HTML_HOST=0.0.0.0 \
    AGENTIC_HTML_LOG_FORMAT=json \
    AGENTIC_HTML_METRICS_ADDRESS=0.0.0.0:9464
EXPOSE 4173 9464
# tini reaps what the browsers leave behind.
ENTRYPOINT ["tini", "--", "agentic-html"]
CMD ["serve"]
