# From the repository's root: docker build -f deploy/Dockerfile -t podresources-exporter:dev .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X github.com/prometheus/common/version.Version=$VERSION" \
      -o /image/bin/ ./cmd/podresources-exporter ./cmd/podresources-relay \
    && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt \
    && install -d -m 1777 /image/tmp

FROM scratch
COPY --from=build /image/ /
ENV PATH=/bin
USER 65534:65534
EXPOSE 10078
ENTRYPOINT ["/bin/podresources-exporter"]
