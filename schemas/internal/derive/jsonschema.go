package main

import (
	"example.com/specc/internal/syntax/shape"
)

type object = map[string]any

// jsonSchema is draft 7, which every editor reads. It holds the definitions that root needs.
func jsonSchema(language shape.Language, root string) object {
	s := schemaWriter{language: language, definitions: object{}}
	schema := s.schema(language[root])
	schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	schema["$comment"] = "Derived from specc's CUE schema. Do not edit."
	schema["definitions"] = s.definitions
	return schema
}

type schemaWriter struct {
	language    shape.Language
	definitions object
}

func (s schemaWriter) schema(rule *shape.Rule) object {
	if rule.Ref != "" {
		if _, seen := s.definitions[rule.Ref]; !seen {
			s.definitions[rule.Ref] = nil // it may refer to itself
			s.definitions[rule.Ref] = s.schema(s.language[rule.Ref])
		}
		return object{"$ref": "#/definitions/" + rule.Ref}
	}
	schema := object{}
	set := func(key string, value any, wanted bool) {
		if wanted {
			schema[key] = value
		}
	}
	var alternatives []object
	for _, alternative := range rule.Any {
		alternatives = append(alternatives, s.schema(alternative))
	}
	set("anyOf", alternatives, alternatives != nil)
	set("description", rule.Doc, rule.Doc != "")
	set("type", rule.Type, rule.Type != "")
	set("type", "integer", rule.Integer)
	set("enum", rule.Values, rule.Values != nil)
	set("pattern", rule.Match, rule.Match != "")
	set("not", object{"pattern": rule.NotMatch}, rule.NotMatch != "")
	set("minimum", rule.Min, rule.Min != nil)
	set("maximum", rule.Max, rule.Max != nil)
	set("minLength", 1, rule.NonEmpty && rule.Type == shape.String)
	set("minItems", 1, rule.NonEmpty && rule.Type == shape.Array)
	switch rule.Type {
	case shape.Array:
		schema["items"] = s.schema(rule.Items)
	case shape.Object:
		s.addProperties(schema, rule)
	}
	return schema
}

func (s schemaWriter) addProperties(schema object, rule *shape.Rule) {
	properties, required := object{}, []string(nil)
	for _, field := range rule.AllFields() {
		// Editors read a description beside $ref, although validators pass it over.
		property := s.schema(field.Rule)
		if field.Doc != "" {
			property["description"] = field.Doc
		}
		properties[field.Name] = property
		if field.Required {
			required = append(required, field.Name)
		}
	}
	if len(properties) > 0 {
		schema["properties"] = properties
	}
	if required != nil {
		schema["required"] = required
	}
	schema["additionalProperties"] = false
	if rule.Rest != nil {
		schema["additionalProperties"] = s.schema(rule.Rest)
	}
	if rule.Keys != nil {
		schema["propertyNames"] = s.schema(rule.Keys)
	}
}
