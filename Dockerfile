FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath \
    -ldflags "-s -w -X github.com/recollect/recollect/internal/cli.release=${VERSION}" \
    -o /recollect ./cmd/recollect

# Alpine brings root certificates, wget for the health check and a shell for the scheduled job.
FROM alpine:3.22
RUN adduser -D -H -u 10001 recollect && mkdir /data && chown recollect:recollect /data
COPY --from=build /recollect /usr/local/bin/recollect
USER 10001:10001
# The default store and the embedding model go into the volume.
ENV HOME=/data XDG_DATA_HOME=/data XDG_CACHE_HOME=/data/cache RECOLLECT_ADDR=:8420
VOLUME /data
WORKDIR /data
EXPOSE 8420
HEALTHCHECK --interval=15s --timeout=12s --start-period=30s \
    CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8420/readyz"]
ENTRYPOINT ["recollect"]
CMD ["serve"]
