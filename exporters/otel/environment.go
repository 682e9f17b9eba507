package otel

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// The SDK allocates the whole queue at start.
const largestQueue = 1 << 16

// environment is the part of the OTEL_* variables that the SDK leaves to us.
type environment struct {
	transport            transport
	sampler              sdktrace.Sampler
	queueSize, batchSize int
	delay                time.Duration
}

// readEnvironment returns a warning for each value that it ignores, as the specification asks.
func readEnvironment() (env environment, warnings error) {
	via, transportErr := readTransport()
	if via == transportNone {
		return environment{transport: via}, transportErr
	}
	sampler, samplerErr := readSampler()
	queueSize, queueErr := variable("OTEL_BSP_MAX_QUEUE_SIZE").number(sdktrace.DefaultMaxQueueSize, largestQueue)
	// The SDK takes these two as they come: a negative size panics, and no delay spins.
	batchSize, batchErr := variable("OTEL_BSP_MAX_EXPORT_BATCH_SIZE").number(sdktrace.DefaultMaxExportBatchSize, largestQueue)
	delay, delayErr := variable("OTEL_BSP_SCHEDULE_DELAY").number(sdktrace.DefaultScheduleDelay, math.MaxInt32)
	env = environment{transport: via, sampler: sampler, queueSize: queueSize, batchSize: batchSize, delay: time.Duration(delay) * time.Millisecond}
	return env, errors.Join(transportErr, samplerErr, queueErr, batchErr, delayErr)
}

func readTransport() (transport, error) {
	disabled, disabledErr := variable("OTEL_SDK_DISABLED").oneOf("true", "false")
	exporter, exporterErr := variable("OTEL_TRACES_EXPORTER").oneOf("otlp", "console", "none")
	protocol, protocolErr := otlpVariable("PROTOCOL").oneOf(string(transportGRPC), string(transportProtobuf), string(transportJSON))
	err := errors.Join(disabledErr, exporterErr, protocolErr)
	switch {
	case disabled == "true", exporter == "none", exporter == "" && !otlpVariable("ENDPOINT").isSet():
		return transportNone, err
	case exporter == "console":
		return transportConsole, err
	default:
		return cmp.Or(transport(protocol), transportProtobuf), err
	}
}

// readSampler returns a sampler that decides by trace ID alone. No trace here has an outside parent, and children are
// sent before their root, so that is how a "parentbased_" sampler keeps a trace whole.
func readSampler() (sdktrace.Sampler, error) {
	name, err := variable("OTEL_TRACES_SAMPLER").oneOf(
		"always_on", "always_off", "traceidratio", "parentbased_always_on", "parentbased_always_off", "parentbased_traceidratio")
	argument := variable("OTEL_TRACES_SAMPLER_ARG")
	switch name = strings.TrimPrefix(name, "parentbased_"); {
	case name == "always_off":
		return sdktrace.NeverSample(), nil
	case name == "traceidratio" && argument.isSet():
		if ratio, err := strconv.ParseFloat(argument.value(), 64); err == nil && ratio >= 0 && ratio <= 1 {
			return sdktrace.TraceIDRatioBased(ratio), nil
		}
		return sdktrace.AlwaysSample(), argument.unexpected("a number from 0 to 1")
	default:
		return sdktrace.AlwaysSample(), err
	}
}

// variable is the name of an environment variable. An empty one counts as unset.
type variable string

// otlpVariable returns the traces' own variant of an OTLP setting if that is set, else the general one.
func otlpVariable(setting string) variable {
	variants := otlpVariants(setting)
	if variants[1].isSet() {
		return variants[1]
	}
	return variants[0]
}

func otlpVariants(setting string) [2]variable {
	return [2]variable{variable("OTEL_EXPORTER_OTLP_" + setting), variable("OTEL_EXPORTER_OTLP_TRACES_" + setting)}
}

func (v variable) value() string { return strings.TrimSpace(os.Getenv(string(v))) }

func (v variable) isSet() bool { return v.value() != "" }

// unexpected quotes the value, so it is not for a variable that can hold a secret.
func (v variable) unexpected(wanted string) error {
	return fmt.Errorf("%s is %.64q; set it to %s", v, os.Getenv(string(v)), wanted)
}

func (v variable) oneOf(choices ...string) (string, error) {
	value := strings.ToLower(v.value())
	if value != "" && !slices.Contains(choices, value) {
		last := len(choices) - 1
		return "", v.unexpected(strings.Join(choices[:last], ", ") + " or " + choices[last])
	}
	return value, nil
}

// number returns the fallback unless the variable is from 1 to most.
func (v variable) number(fallback, most int) (int, error) {
	if !v.isSet() {
		return fallback, nil
	}
	n, err := strconv.Atoi(v.value())
	if err != nil || n < 1 || n > most {
		return fallback, v.unexpected(fmt.Sprintf("a whole number from 1 to %d", most))
	}
	return n, nil
}
