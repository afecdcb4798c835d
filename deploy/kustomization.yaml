# Replicas behind HAProxy, with Valkey. Fill in secrets.env, name your image below, and: kubectl apply -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: terrane

images:
  - name: terrane
    newName: registry.example.com/terrane
    newTag: 0.2.0

resources:
  - kubernetes/namespace.yaml
  - kubernetes/replicas.yaml
  - kubernetes/proxy.yaml
  - kubernetes/cache.yaml
  - kubernetes/bake.yaml
  - kubernetes/network.yaml

# A hash of its content goes into each name, so a change to either rolls the pods that use it.
secretGenerator:
  - name: terrane
    envs: [secrets.env]
configMapGenerator:
  - name: terrane-proxy
    files: [haproxy.cfg]
