# The tokens of clusters and tenants live on customers' machines, and RBAC cannot limit them to some fields.
# This lists the fields that they may change, so any other field, also a future one, is refused. See docs/trust.md.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lieutenant-shim-cluster-self-edits
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [syn.tools]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: [clusters, clusters/status]
  matchConditions:
    # The operator and templates/access both name an account after its cluster or tenant. After a move, the former
    # tenant keeps its right to the status for a while, so there every tenant's account counts.
    - name: account-of-the-cluster-or-its-tenant
      expression: >-
        [request.name, string(oldObject.?spec.?tenantRef.?name.orValue(''))].exists(name,
          request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':' + name) ||
        request.?subResource.orValue('') == 'status' &&
          request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':t-')
  variables:
    - name: isCluster
      expression: request.userInfo.username.endsWith(':' + request.name)
    - name: who
      expression: >-
        variables.isCluster ? "a cluster's own account" : "a tenant's account"

    - name: allowed
      expression: "['status.facts', 'status.compileMeta', 'metadata.managedFields', 'metadata.generation']"

    # Each pair is the new value and the old one.
    - name: both
      expression: "[dyn(object), dyn(oldObject)]"
    - name: repository
      expression: variables.both.map(o, dyn(o.?spec.?gitRepoTemplate.orValue({})))
    - name: deployKeys
      expression: variables.repository.map(r, dyn(r.?deployKeys.orValue({})))

    # The parts that are compared field by field. Go clients write empty fields that others leave out, and such a
    # difference is no change.
    - name: structs
      expression: >-
        {
          'metadata': variables.both.map(o, dyn(o.metadata)),
          'spec': variables.both.map(o, dyn(o.?spec.orValue({}))),
          'spec.gitRepoTemplate': variables.repository,
          'status': variables.both.map(o, dyn(o.?status.orValue({}))),
          'status.bootstrapToken': variables.both.map(o, dyn(o.?status.?bootstrapToken.orValue({})))
        }
    - name: empty
      expression: "[dyn(''), dyn(false), dyn([]), dyn({}), dyn({'name': ''})]"
    # The fields of those parts that have a rule of their own below.
    - name: ruledBelow
      expression: >-
        ['spec.gitRepoTemplate', 'status.bootstrapToken', 'metadata.annotations'] +
        (variables.isCluster ? ['spec.facts', 'spec.gitRepoTemplate.deployKeys'] : [])
    - name: refusedFields
      expression: >-
        variables.structs.map(part, [variables.structs[part]].map(pair,
          (pair[0].map(key, key) + pair[1].filter(key, !(key in pair[0])))
            .filter(key, !(part + '.' + key in variables.allowed + variables.ruledBelow))
            .filter(key, pair[0][?key] != pair[1][?key])
            .filter(key, !pair.all(side, !(key in side) || side[key] in variables.empty))
            .map(key, part + '.' + key).join(', ')
        )[0]).filter(text, text != '')

    - name: annotations
      expression: variables.both.map(o, dyn(o.metadata.?annotations.orValue({})))
    - name: changedAnnotations
      expression: >-
        (variables.annotations[0].map(key, key) + variables.annotations[1].map(key, key))
          .filter(key, variables.annotations[0][?key] != variables.annotations[1][?key])

    # These are the facts that Steward sends.
    - name: ownFacts
      expression: "['cloud', 'region', 'distribution']"
    - name: facts
      expression: variables.both.map(o, dyn(o.?spec.?facts.orValue({})))
    - name: refusedFacts
      expression: >-
        (variables.facts[0].map(key, key) + variables.facts[1].map(key, key))
          .filter(key, variables.facts[0][?key] != variables.facts[1][?key])
          .filter(key, !(key in variables.ownFacts) || variables.facts[0][?key].orValue('') == '')

    # The numbers are those of lieutenant_shim/model/limits.py. What is past a limit already may stay or shrink.
    - name: maxEntries
      expression: >-
        {
          'spec.facts': 500,
          'status.facts': 500,
          'status.compileMeta.commodoreBuildInfo': 100,
          'status.compileMeta.packages': 200,
          'status.compileMeta.instances': 1000
        }
    - name: maxBytes
      expression: >-
        {
          'spec.facts': 131072,
          'status.facts': 262144,
          'status.compileMeta': 262144
        }
    - name: limited
      expression: >-
        variables.both.map(o, {
          'spec.facts': dyn(o.?spec.?facts.orValue({})),
          'status.facts': dyn(o.?status.?facts.orValue({})),
          'status.compileMeta': dyn(o.?status.?compileMeta.orValue({})),
          'status.compileMeta.commodoreBuildInfo': dyn(o.?status.?compileMeta.?commodoreBuildInfo.orValue({})),
          'status.compileMeta.packages': dyn(o.?status.?compileMeta.?packages.orValue({})),
          'status.compileMeta.instances': dyn(o.?status.?compileMeta.?instances.orValue({}))
        })
    - name: tooMany
      expression: >-
        variables.maxEntries.filter(field,
          size(variables.limited[0][field]) > variables.maxEntries[field] &&
          size(variables.limited[0][field]) > size(variables.limited[1][field]))
    # Adds up the keys and strings, which lie at most three maps deep.
    - name: tooLarge
      expression: >-
        variables.maxBytes.filter(field, variables.limited[0][field] != variables.limited[1][field] &&
          [variables.limited.map(side, side[field]).map(m,
            m.map(a, size(bytes(a)) + (type(m[a]) == string ? size(bytes(m[a])) :
              m[a].map(b, size(bytes(b)) + (type(m[a][b]) == string ? size(bytes(m[a][b])) :
                m[a][b].map(c, size(bytes(c)) + size(bytes(m[a][b][c]))).sum()
              )).sum()
            )).sum()
          )].all(sizes, sizes[0] > variables.maxBytes[field] && sizes[0] > sizes[1]))

  # Every refusal is a 403, because a forced apply answers some other statuses by deleting the object.
  validations:
    - expression: size(variables.refusedFields) == 0
      reason: Forbidden
      messageExpression: variables.who + ' may not change ' + variables.refusedFields.join(', ')

    # Even an empty one counts: it makes the operator create a repository, or issue no token.
    - expression: object.?spec.?gitRepoTemplate.hasValue() == oldObject.?spec.?gitRepoTemplate.hasValue()
      reason: Forbidden
      messageExpression: variables.who + ' may not change spec.gitRepoTemplate'
    - expression: object.?status.?bootstrapToken.hasValue() == oldObject.?status.?bootstrapToken.hasValue()
      reason: Forbidden
      messageExpression: variables.who + ' may not change status.bootstrapToken'

    - expression: size(variables.changedAnnotations) == 0
      reason: Forbidden
      messageExpression: variables.who + ' may not change the annotation ' + variables.changedAnnotations[0]

    - expression: size(variables.refusedFacts) == 0
      reason: Forbidden
      messageExpression: >-
        variables.who + (variables.refusedFacts[0] in variables.ownFacts ? ' may not remove' : ' may not change') +
        ' the fact ' + variables.refusedFacts[0] + '; it may set ' + variables.ownFacts.join(', ')

    - expression: >-
        variables.deployKeys.all(keys, keys.all(name, name == 'steward' ||
          variables.deployKeys.all(other, name in other && keys[name].all(field,
            keys[name][field] in variables.empty || keys[name][?field] == other[name][?field]))))
      reason: Forbidden
      messageExpression: variables.who + ' may change none of spec.gitRepoTemplate.deployKeys but steward'
    - expression: >-
        variables.deployKeys[0].?steward == variables.deployKeys[1].?steward ||
        [dyn(variables.deployKeys[0].?steward.orValue({}))].all(key, key.all(field,
          field in ['type', 'key'] ? size(key[field]) <= 16384 : key[field] in variables.empty))
      reason: Forbidden
      messageExpression: variables.who + ' may set only a read-only deploy key, of at most 16384 characters'

    # Kubernetes updates managedFields at each write, but also takes the writer's own, however deep or large.
    # A real entry is at most five maps deep, and names no more than the limits above allow.
    - expression: >-
        object.metadata.?managedFields.orValue([])
          .filter(entry, !(entry in oldObject.metadata.?managedFields.orValue([])))
          .map(entry, dyn(entry.?fieldsV1.orValue({}))).map(m,
            m.map(a, size(a) + m[a].map(b, size(b) + m[a][b].map(c, size(c) + m[a][b][c].map(d, size(d) +
              m[a][b][c][d].map(e, size(e) + (size(m[a][b][c][d][e]) == 0 ? 0 : 1048576)).sum()
            ).sum()).sum()).sum()).sum()
          ).sum() < 1048576
      reason: Forbidden
      messageExpression: variables.who + ' may not write metadata.managedFields of its own'

    - expression: size(variables.tooMany) == 0
      reason: Forbidden
      messageExpression: >-
        variables.tooMany[0] + ' may have at most ' + string(variables.maxEntries[variables.tooMany[0]]) + ' entries'
    - expression: size(variables.tooMany) > 0 || size(variables.tooLarge) == 0
      reason: Forbidden
      messageExpression: >-
        variables.tooLarge[0] + ' may have at most ' + string(variables.maxBytes[variables.tooLarge[0]]) + ' bytes'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lieutenant-shim-cluster-self-edits
spec:
  policyName: lieutenant-shim-cluster-self-edits
  validationActions: [Deny]
