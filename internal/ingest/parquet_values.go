package ingest

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"
)

// Times become text as DuckDB writes them in CSV and JSON, so that all three formats give one digest.
const (
	localLayout = "2006-01-02 15:04:05.999999999"
	utcLayout   = localLayout + "+00"
)

// cellConverter returns the function that turns a value of some type into text.
func cellConverter(t parquet.Type) func(parquet.Value) cell {
	var logical parquetformat.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *parquetformat.TimestampType:
		layout := localLayout
		if logical.IsAdjustedToUTC {
			layout = utcLayout
		}
		return timeConverter(logical.Unit.Value.Duration(), layout)
	case *parquetformat.TimeType:
		return timeConverter(logical.Unit.Value.Duration(), "15:04:05.999999999")
	case *parquetformat.DateType:
		return func(v parquet.Value) cell {
			return cell{time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).Format(time.DateOnly), quoted}
		}
	case *parquetformat.DecimalType:
		return func(v parquet.Value) cell { return decimalCell(v, int(logical.Scale)) }
	case *parquetformat.UUIDType:
		return func(v parquet.Value) cell {
			b := v.ByteArray()
			return cell{fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]), quoted}
		}
	case *parquetformat.Float16Type:
		return func(v parquet.Value) cell {
			return doubleCell(halfFloat(binary.LittleEndian.Uint16(v.ByteArray())), 64)
		}
	case *parquetformat.IntType:
		if !logical.IsSigned {
			return unsignedCell
		}
	}
	return physicalCell
}

func timeConverter(unit time.Duration, layout string) func(parquet.Value) cell {
	perSecond := int64(time.Second / unit)
	return func(v parquet.Value) cell {
		switch v.Int64() { // DuckDB and PostgreSQL write these.
		case math.MaxInt64:
			return cell{"infinity", quoted}
		case -math.MaxInt64, math.MinInt64:
			return cell{"-infinity", quoted}
		}
		t := time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(unit))
		return cell{t.UTC().Format(layout), quoted}
	}
}

// halfFloat reads IEEE 754's half precision: a sign, 5 bits of exponent and 10 of fraction.
func halfFloat(bits uint16) float64 {
	power, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	value := math.Ldexp(1024+fraction, power-25)
	switch {
	case power == 0:
		value = math.Ldexp(fraction, -24)
	case power == 0x1f && fraction == 0:
		value = math.Inf(1)
	case power == 0x1f:
		return math.NaN()
	}
	if bits>>15 == 1 {
		return -value
	}
	return value
}

func unsignedCell(v parquet.Value) cell {
	if v.Kind() == parquet.Int32 {
		return cell{strconv.FormatUint(uint64(v.Uint32()), 10), number}
	}
	return cell{strconv.FormatUint(v.Uint64(), 10), number}
}

func decimalCell(v parquet.Value, scale int) cell {
	const mostDigits = 76 // No writer has more, and a malformed file may claim billions.
	scale = min(max(scale, 0), mostDigits)
	scaled := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		scaled.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		scaled.SetInt64(v.Int64())
	default:
		digits := v.ByteArray() // These are big-endian, in two's complement.
		scaled.SetBytes(digits)
		if len(digits) > 0 && digits[0] >= 0x80 {
			scaled.Sub(scaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return cell{new(big.Rat).SetFrac(scaled, divisor).FloatString(scale), number}
}

func physicalCell(v parquet.Value) cell {
	switch v.Kind() {
	case parquet.Boolean:
		return cell{strconv.FormatBool(v.Boolean()), boolean}
	case parquet.Int32:
		return cell{strconv.Itoa(int(v.Int32())), number}
	case parquet.Int64:
		return cell{strconv.FormatInt(v.Int64(), 10), number}
	case parquet.Int96:
		// Spark and Impala write an instant as nanoseconds into a Julian day.
		const julian1970 = 2440588
		parts := v.Int96()
		t := time.Unix(0, int64(parts[1])<<32|int64(parts[0])).UTC().AddDate(0, 0, int(parts[2])-julian1970)
		return cell{t.Format(utcLayout), quoted}
	case parquet.Float:
		return doubleCell(float64(v.Float()), 32)
	case parquet.Double:
		return doubleCell(v.Double(), 64)
	default:
		if v.Kind() == parquet.FixedLenByteArray || !utf8.Valid(v.ByteArray()) {
			return cell{string(v.ByteArray()), opaque}
		}
		return cell{string(v.ByteArray()), quoted}
	}
}

// doubleCell writes the fewest digits that read back as the same number of some bits.
func doubleCell(x float64, bits int) cell {
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return cell{"Inf", number}
	case size >= 1e15 || size < 1e-6 && x != 0:
		return cell{strconv.FormatFloat(x, 'e', -1, bits), number}
	}
	return cell{strconv.FormatFloat(x, 'f', -1, bits), number}
}
