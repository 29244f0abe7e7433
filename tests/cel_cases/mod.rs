//! The rules of `tests/validation/cel.txt`, as a CRD and an object.

pub fn rules() -> Vec<&'static str> {
    include_str!("../validation/cel.txt").lines().filter(|line| !line.starts_with('#')).collect()
}

/// Each rule's message is `rule N.`. For an object with `opposite: true`, each has to be false.
pub fn crd() -> String {
    let rule = |(index, rule)| serde_json::json!({"rule": format!("({rule}) != self.opposite"), "message": format!("rule {index}.")});
    let rules = serde_json::Value::from_iter(rules().into_iter().enumerate().map(rule));
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: riddles.example.com}}
spec:
  group: example.com
  scope: Cluster
  names: {{kind: Riddle, plural: riddles}}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-validations: {rules}
            properties:
              opposite: {{type: boolean}}
              count: {{type: integer}}
              ratio: {{type: number}}
              name: &text {{type: string, maxLength: 20}}
              absent: *text
              namespace: *text
              dashed-name: *text
              defaulted: {{type: string, default: 'yes'}}
              either: {{x-kubernetes-int-or-string: true}}
              wait: {{type: string, format: duration}}
              at: {{type: string, format: date-time}}
              words: {{type: array, maxItems: 9, items: *text}}
              numbers: {{type: array, maxItems: 9, items: {{type: integer}}}}
              ports: {{type: array, maxItems: 9, items: {{type: object, properties: {{port: {{type: integer}}}}}}}}
              labels: {{type: object, maxProperties: 9, additionalProperties: *text}}
"
    )
}

pub fn object(opposite: bool) -> String {
    format!(
        "apiVersion: example.com/v1\nkind: Riddle\nmetadata: {{name: a}}\nspec: {{opposite: {opposite}, count: 3, ratio: 0.5, \
         name: web-one, namespace: shop, dashed-name: a, either: 50%, wait: 1m30s, at: '2024-05-06T07:08:09Z', \
         words: [a, b], numbers: [1, 2, 3], ports: [{{port: 80}}, {{port: 443}}], labels: {{a: b}}}}\n"
    )
}
