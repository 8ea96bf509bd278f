apiVersion: lieutenant-shim.dev/v1alpha1
kind: TemplateTest
metadata:
  name: a-managed-distribution-brings-its-cloud
spec:
  given:
    - kind: Tenant
      metadata: {name: t-a}
    - kind: Cluster
      metadata: {name: c-eks, labels: {lieutenant-shim.dev/template: eks}}
      spec: {tenantRef: {name: t-a}}
    - kind: Cluster
      metadata: {name: c-gke, labels: {lieutenant-shim.dev/template: gke}}
      spec: {tenantRef: {name: t-a}, facts: {region: europe-west6}}
    - kind: Cluster
      metadata: {name: c-aks, labels: {lieutenant-shim.dev/template: aks}}
      spec: {tenantRef: {name: t-a}, facts: {region: westeurope}}
    - kind: Cluster
      metadata: {name: c-ocp, labels: {lieutenant-shim.dev/template: openshift-exoscale}}
      spec: {tenantRef: {name: t-a}}
  expect:
    - kind: Cluster
      metadata: {name: c-eks}
      spec: {facts: {distribution: eks, cloud: aws}}
    - kind: Cluster
      metadata: {name: c-gke}
      spec: {facts: {distribution: gke, cloud: gcp}}
    - kind: Cluster
      metadata: {name: c-aks}
      spec: {facts: {distribution: aks, cloud: azure}}
    - kind: Cluster
      metadata: {name: c-ocp}
      spec: {facts: {distribution: openshift4, cloud: exoscale}}
---
apiVersion: lieutenant-shim.dev/v1alpha1
kind: TemplateTest
metadata:
  name: any-other-distribution-combines-with-a-cloud
spec:
  given:
    - kind: Tenant
      metadata: {name: t-a}
    - kind: Cluster
      metadata:
        name: c-ocp
        annotations: {lieutenant-shim.dev/templates: 'openshift4, cloudscale'}
      spec: {tenantRef: {name: t-a}, facts: {region: lpg}}
    - kind: Cluster
      metadata:
        name: c-rke2
        annotations: {lieutenant-shim.dev/templates: 'rke2, aws'}
      spec: {tenantRef: {name: t-a}, facts: {region: us-gov-west-1}}
    - kind: Cluster
      metadata: {name: c-k3s, labels: {lieutenant-shim.dev/template: k3s}}
      spec: {tenantRef: {name: t-a}, facts: {cloud: local}}
  expect:
    - kind: Cluster
      metadata: {name: c-ocp}
      spec: {facts: {distribution: openshift4, cloud: cloudscale}}
    - kind: Cluster
      metadata: {name: c-rke2}
      spec: {facts: {distribution: rke2, cloud: aws}}
    - kind: Cluster
      metadata: {name: c-k3s}
      spec: {facts: {distribution: k3s, cloud: local, region: null}}
---
apiVersion: lieutenant-shim.dev/v1alpha1
kind: TemplateTest
metadata:
  name: what-commodore-could-not-compile-is-refused
spec:
  given:
    - kind: Tenant
      metadata: {name: t-a}
    - kind: Cluster
      metadata: {name: c-no-cloud, labels: {lieutenant-shim.dev/template: k3s}}
      spec: {tenantRef: {name: t-a}}
    - kind: Cluster
      metadata: {name: c-no-region, labels: {lieutenant-shim.dev/template: gke}}
      spec: {tenantRef: {name: t-a}}
    - kind: Cluster
      metadata:
        name: c-two-clouds
        annotations: {lieutenant-shim.dev/templates: 'aks, gcp'}
      spec: {tenantRef: {name: t-a}, facts: {region: westeurope}}
  refused:
    - {kind: Cluster, name: c-no-cloud, reason: facts.cloud}
    - {kind: Cluster, name: c-no-region, reason: facts.region}
    - {kind: Cluster, name: c-two-clouds, reason: group cloud}
