# There is no caBundle and no path here: the webhook writes both, and values in Git would fight that.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: lieutenant-shim-webhook
webhooks:
  # These writes wait while the webhook is away.
  - name: admit.lieutenant-shim.dev
    failurePolicy: Fail
    clientConfig:
      service: {name: lieutenant-shim-webhook, namespace: lieutenant}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: lieutenant}
    rules:
      - apiGroups: [syn.tools]
        apiVersions: [v1alpha1]
        operations: [CREATE, UPDATE, DELETE]
        resources: [tenants, clusters]
        scope: Namespaced
    # Neither a finalizer nor the end of the namespace, which takes the webhook's pods too, may wait for the webhook.
    matchConditions:
      - name: not-being-deleted
        expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp)
      - name: not-the-namespace-controller
        expression: >-
          !(request.userInfo.username in
          ['system:serviceaccount:kube-system:namespace-controller', 'system:kube-controller-manager'])
      - name: not-a-report
        expression: >-
          request.operation != 'UPDATE' || request.kind.kind != 'Cluster' ||
          request.userInfo.username != 'system:serviceaccount:' + request.namespace + ':' + request.name
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5

  # A cluster's own report must land even then. deploy/policy limits what it can change.
  - name: reports.lieutenant-shim.dev
    failurePolicy: Ignore
    clientConfig:
      service: {name: lieutenant-shim-webhook, namespace: lieutenant}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: lieutenant}
    rules:
      - apiGroups: [syn.tools]
        apiVersions: [v1alpha1]
        operations: [UPDATE]
        resources: [clusters]
        scope: Namespaced
    matchConditions:
      - name: not-being-deleted
        expression: "!has(oldObject.metadata.deletionTimestamp)"
      - name: a-report
        expression: request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':' + request.name
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5

  # Templates only get warnings, so a library can be applied before the webhook has started.
  - name: templates.lieutenant-shim.dev
    failurePolicy: Ignore
    clientConfig:
      service: {name: lieutenant-shim-webhook, namespace: lieutenant}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: lieutenant}
    rules:
      - apiGroups: [syn.tools]
        apiVersions: [v1alpha1]
        operations: [CREATE, UPDATE, DELETE]
        resources: [tenanttemplates]
        scope: Namespaced
    matchConditions:
      - name: not-being-deleted
        expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp)
      - name: not-the-namespace-controller
        expression: >-
          !(request.userInfo.username in
          ['system:serviceaccount:kube-system:namespace-controller', 'system:kube-controller-manager'])
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 5
