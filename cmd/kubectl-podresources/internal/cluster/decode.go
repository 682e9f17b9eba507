package cluster

import (
	"errors"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// maxReplyBytes bounds an exporter's reply, and one object of the API server's.
	maxReplyBytes = 32 << 20
	// maxDecodedBytes bounds what either takes once decoded. Three bytes of JSON can make a container of 500, and eight a
	// set of 8,192 CPUs.
	maxDecodedBytes = 64 << 20

	// bytesPerTextByte allows for a report's escapes, as \u003c is for "<".
	bytesPerTextByte = 6
	bytesPerSet      = 200
	bytesPerSetID    = 40
	// maxSizeJSONBytes is far above the four numbers of a snapshot.Size, which is decoded through a map.
	maxSizeJSONBytes = 1 << 10
)

var (
	errReplyTooLarge   = errors.New("larger than the limit of 32 MiB")
	errDecodedTooLarge = errors.New("larger than the limit of 64 MiB once decoded")
)

// jsonOptions are those of encoding/json, except that decoding ends at the first error.
func jsonOptions(unmarshalers *json.Unmarshalers) json.Options {
	return json.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false), json.WithUnmarshalers(unmarshalers))
}

// decode reads JSON that someone else wrote. It stops at maxDecodedBytes, passes every string through inert, and drops
// every command line.
func decode(data []byte, into any) error {
	left := maxDecodedBytes
	return json.Unmarshal(data, into, jsonOptions(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, pointer any) error {
		target := reflect.ValueOf(pointer).Elem()
		bytes, err := decodeValue(decoder, pointer, target)
		if left -= int(target.Type().Size()) + bytes; left < 0 {
			return errDecodedTooLarge
		}
		return err
	})))
}

// decodeValue returns the bytes that a value takes outside itself, or errors.ErrUnsupported to have it decoded as usual.
func decodeValue(decoder *jsontext.Decoder, pointer any, target reflect.Value) (bytes int, err error) {
	switch value := pointer.(type) {
	case *snapshot.IDSet:
		token, err := decoder.ReadToken()
		if err == nil {
			*value, err = snapshot.ParseIDSet(token.String())
		}
		return bytesPerSet + bytesPerSetID*value.Size(), err
	case *snapshot.Size:
		raw, err := decoder.ReadValue()
		if err != nil || len(raw) > maxSizeJSONBytes {
			return 0, errors.Join(err, errors.New("not a size"))
		}
		return 0, value.UnmarshalJSON(raw)
	case *snapshot.ResizeAdvice:
		type fields snapshot.ResizeAdvice
		err := json.UnmarshalDecode(decoder, (*fields)(value))
		value.Patch = ""
		return 0, err
	}
	if target.Kind() != reflect.String || decoder.PeekKind() != '"' {
		return 0, errors.ErrUnsupported
	}
	token, err := decoder.ReadToken()
	if err == nil {
		target.SetString(inert(token.String()))
	}
	return bytesPerTextByte * target.Len(), err
}
