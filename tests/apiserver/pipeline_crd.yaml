# Uses each keyword that a CRD can have, and each family of CEL functions.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pipelines.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pipeline, plural: pipelines}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        x-kubernetes-validations: [{rule: "self.metadata.name != 'default'"}]
        properties:
          metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}
          status: {type: object, properties: {phase: {type: string, enum: [Done]}}}
          spec:
            type: object
            required: [mode, workers, source]
            x-kubernetes-validations:
            - {rule: self.workers <= self.maxWorkers, message: workers must not exceed maxWorkers, fieldPath: .workers}
            - {rule: "!has(self.timeout) || self.timeout >= duration('1m')"}
            - {rule: "!has(self.retry__dash__after) || duration(self.retry__dash__after) < duration('1h')"}
            - {rule: "!has(self.__namespace__) || !self.__namespace__.startsWith('kube-')"}
            - {rule: self.mode == oldSelf.mode}
            - {rule: "self.?share.orValue(1.0) * 2.0 > 0.5"}
            properties:
              mode: {type: string, enum: [Fast, Thorough], default: Fast}
              workers: {type: integer, format: int32, minimum: 1}
              maxWorkers: {type: integer, maximum: 100, exclusiveMaximum: true, multipleOf: 2, default: 4}
              share: {type: number, minimum: 0, maximum: 1}
              port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], maxLength: 15}
              memory:
                type: string
                maxLength: 20
                x-kubernetes-validations: [{rule: "isQuantity(self) && quantity(self).isLessThan(quantity('4Gi'))"}]
              note: {type: string, nullable: true, minLength: 2}
              timeout: {type: string, format: duration}
              retry-after: {type: string, maxLength: 20}
              notBefore:
                type: string
                format: date-time
                x-kubernetes-validations: [{rule: "self > timestamp('2020-01-01T00:00:00Z')"}]
              day: {type: string, format: date}
              id: {type: string, format: uuid}
              address:
                type: string
                format: ipv4
                maxLength: 40
                x-kubernetes-validations: [{rule: "cidr('192.0.2.0/24').containsIP(ip(self))"}]
              network: {type: string, format: cidr}
              host: {type: string, format: hostname}
              contact: {type: string, format: email}
              link:
                type: string
                format: uri
                maxLength: 100
                x-kubernetes-validations: [{rule: "isURL(self) && url(self).getScheme() == 'https'"}]
              key: {type: string, format: byte}
              namespace:
                type: string
                maxLength: 63
                pattern: "^[a-z][-a-z0-9]*$"
                x-kubernetes-validations: [{rule: "oldSelf.hasValue() || self != 'default'", optionalOldSelf: true}]
              tags:
                type: array
                minItems: 1
                maxItems: 3
                x-kubernetes-list-type: set
                items: {type: string, maxLength: 10}
                x-kubernetes-validations: [{rule: "sets.contains(self, ['a']) && self.all(t, t.find('[A-Z]') == '')"}]
              weights:
                type: array
                maxItems: 10
                items: {type: integer}
                x-kubernetes-validations: [{rule: "self.isSorted() && self.sum() < 10"}]
              settings: {type: object, maxProperties: 2, additionalProperties: {type: string}}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
              source:
                type: object
                oneOf: [{required: [git]}, {required: [bucket]}]
                not: {required: [git, legacy]}
                properties:
                  git: {type: object, required: [url], properties: {url: {type: string}}}
                  bucket: {type: string}
                  legacy: {type: boolean}
              steps:
                type: array
                maxItems: 10
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name, stage]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string, maxLength: 20}, stage: {type: integer, default: 2}}
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
