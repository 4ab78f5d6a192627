// `pyspark.sql.types`

import type { Span } from "../base/span.ts";
import { placeholder } from "../base/symbolic.ts";
import type { Schema } from "../catalyst/analyzer/frame.ts";
import {
  arrayOf,
  type AtomicTypeName,
  type DataType,
  decimal,
  type Field,
  isIntegral,
  isNested,
  isNumeric,
  limitedType,
  mapOf,
  typeText,
  UNKNOWN,
} from "../catalyst/types.ts";
import { type Call, valueAt } from "../python/call.ts";
import { concatItems, itemsOf, sequenceOf } from "../python/containers.ts";
import { fresh } from "../python/unknowns.ts";
import {
  bool,
  Builtin,
  type Items,
  PyObject,
  type Sequence,
  str,
  stringOf,
  table,
  type Value,
} from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { ddlSchema, ddlType } from "../sql/index.ts";

const ATOMIC = table<AtomicTypeName>({
  BooleanType: "boolean",
  ByteType: "tinyint",
  ShortType: "smallint",
  IntegerType: "int",
  LongType: "bigint",
  FloatType: "float",
  DoubleType: "double",
  "StringType VarcharType CharType": "string",
  BinaryType: "binary",
  DateType: "date",
  TimestampType: "timestamp",
  TimestampNTZType: "timestamp_ntz",
  "DayTimeIntervalType YearMonthIntervalType": "interval",
  VariantType: "variant",
  NullType: "void",
});

class TypeObject extends PyObject {
  override readonly hash: string | undefined;

  constructor(readonly type: DataType) {
    super();
    this.hash = typeText(type).includes("unknown") ? undefined : typeText(type);
  }

  override attribute(name: string): Value | undefined {
    return name === "elementType" && this.type.name === "array" ? new TypeObject(this.type.element) : undefined;
  }

  override method(call: Call): Value | undefined {
    if (this.hash === undefined) return undefined;
    if (call.name === "simpleString") return str(this.hash);
    return call.name === "typeName"
      ? str(className(this.type).replace("Type", "").replace("NTZ", "_ntz").toLowerCase())
      : undefined;
  }
}

class StructField extends PyObject {
  constructor(public field: Field) {
    super();
  }

  /** No branch undoes the change, so what is set becomes unknown. */
  override setAttribute(name: string, _: Value | undefined, span: Span, context: Context): void {
    if (name === "dataType") this.field = { ...this.field, type: UNKNOWN };
    if (name === "name")
      this.field = { ...this.field, name: placeholder(this.field.name, fresh(name, span, context).identity) };
  }

  override attribute(name: string): Value | undefined {
    if (name === "name") return str(this.field.name);
    return name === "dataType"
      ? new TypeObject(this.field.type)
      : name === "nullable"
        ? bool(this.field.nullable ?? true)
        : undefined;
  }
}

export class StructType extends PyObject {
  override mayBeNone = false;

  /** As in PySpark, the schema is whatever its list of fields holds at the moment. */
  constructor(private readonly fields: Sequence) {
    super();
  }

  static of(schema: Schema, span: Span, context: Context): StructType {
    const items = schemaItems(schema, (field) => new StructField(field), span, context);
    return new StructType(sequenceOf("list", items, context));
  }

  get schema(): Schema {
    const { values, rest } = this.iterate();
    const fields = values.flatMap((value) => (value instanceof StructField ? value.field : []));
    return { fields, open: rest !== undefined || fields.length < values.length };
  }

  override iterate(): Items {
    return this.fields.items.get();
  }

  override attribute(name: string, span: Span, context: Context): Value | undefined {
    if (name === "fields") return this.fields;
    return name === "names" ? columnNames(this.schema, span, context) : undefined;
  }

  override setAttribute(name: string, value: Value | undefined, span: Span, context: Context): void {
    if (name === "fields" && value) this.fields.items.set(itemsOf(value, span, context));
  }

  override item(key: Value): Value | undefined {
    return this.iterate().values.find((value) => value instanceof StructField && value.field.name === stringOf(key));
  }

  override method(call: Call, context: Context): Value | undefined {
    if (call.name === "fieldNames") return this.attribute("names", call.span, context);
    if (call.name !== "add") return undefined;
    const given = valueAt(call, 0, "field");
    const field = given instanceof StructField ? given.field : fieldOf(call);
    const added = field ? new StructField(field) : fresh("field", call.span, context, "plain");
    this.fields.items.set(concatItems(this.iterate(), { values: [added] }));
    return this;
  }
}

function schemaItems({ fields, open }: Schema, convert: (field: Field) => Value, span: Span, context: Context): Items {
  const values = fields.map(convert);
  return open ? { values, rest: fresh("columns", span, context, "plain"), unordered: true } : { values };
}

/** `df.columns` */
export function columnNames(schema: Schema, span: Span, context: Context): Value {
  return sequenceOf(
    "list",
    schemaItems(schema, ({ name }) => str(name), span, context),
    context,
  );
}

function fieldOf(call: Call): Field | undefined {
  const name = stringOf(valueAt(call, 0, "name", "field"));
  const nullable = valueAt(call, 2, "nullable");
  const type = typeOf(valueAt(call, 1, "dataType", "data_type"));
  return name === undefined ? undefined : { name, type, nullable: nullable?.kind !== "bool" || nullable.value };
}

/** A type given as an object or as DDL. */
export function typeOf(value: Value | undefined): DataType {
  if (value instanceof TypeObject) return value.type;
  if (value instanceof StructType)
    return value.schema.open ? UNKNOWN : limitedType({ name: "struct", fields: value.schema.fields });
  return value?.kind === "str" ? ddlType(value.value) : UNKNOWN;
}

/** A schema given as a `StructType`, as DDL or as one bare type. */
export function schemaOf(value: Value | undefined): Schema | undefined {
  if (value instanceof StructType) return value.schema;
  if (value instanceof TypeObject) return { fields: [{ name: "value", type: value.type }], open: false };
  return value?.kind === "str" ? ddlSchema(value.value) : undefined;
}

function construct(name: string, call: Call, context: Context): Value | undefined {
  const number = (position: number, keyword: string, fallback: number) => {
    const value = valueAt(call, position, keyword);
    return value?.kind === "int" ? value.value : fallback;
  };
  switch (name) {
    case "DecimalType":
      return new TypeObject(decimal(number(0, "precision", 10), number(1, "scale", 0)));
    case "ArrayType":
      return new TypeObject(arrayOf(typeOf(valueAt(call, 0, "elementType"))));
    case "MapType":
      return new TypeObject(mapOf(typeOf(valueAt(call, 0, "keyType")), typeOf(valueAt(call, 1, "valueType"))));
    case "StructField": {
      const field = fieldOf(call);
      return field && new StructField(field);
    }
    case "StructType": {
      const given = valueAt(call, 0, "fields");
      if (given?.kind === "list") return new StructType(given);
      return new StructType(sequenceOf("list", given ? itemsOf(given, call.span, context) : { values: [] }, context));
    }
    default:
      return new TypeObject({ name: ATOMIC.get(name) ?? "unknown" });
  }
}

function className({ name }: DataType): string {
  return (
    [...ATOMIC].find(([, atomic]) => atomic === name)?.[0] ?? `${name.charAt(0).toUpperCase()}${name.slice(1)}Type`
  );
}

const FAMILIES = table<(type: DataType) => boolean>({
  DataType: () => true,
  AtomicType: (type) => !isNested(type),
  NumericType: isNumeric,
  IntegralType: isIntegral,
  FractionalType: (type) => isNumeric(type) && !isIntegral(type),
});

export class TypeClass extends Builtin {
  /** `isinstance(value, this)` */
  includes(value: Value): boolean | undefined {
    if (value.kind !== "object") return false;
    const type = value instanceof StructType ? ({ name: "struct", fields: [] } as const) : typeOf(value);
    return type.name === "unknown" ? undefined : (FAMILIES.get(this.name)?.(type) ?? className(type) === this.name);
  }
}

export function typeClass(name: string): Value | undefined {
  const isType =
    ATOMIC.has(name) || FAMILIES.has(name) || /^(?:(?:Decimal|Array|Map|Struct)Type|StructField)$/.test(name);
  return isType ? new TypeClass(name, (call, context: Context) => construct(name, call, context)) : undefined;
}
