- topology: cubes
  torus3d:
    toruses:
      - name: t1
        dims: {x: 2, y: 2, z: 2}
        nodes: n[01-08]
        placements:
          - dims: {x: 2, y: 2, z: 1}
            anchor_seed: {x: 0, y: 0, z: 1}
            anchor_spacing: {x: 2, y: 2, z: 1}
      - name: t2
        dims: {x: 4, y: 2, z: 2}
        regions:
          - anchor: {x: 0, y: 0, z: 0}
            dims: {x: 2, y: 2, z: 1}
            nodes: n[09-12]
          - anchor: {x: 2, y: 0, z: 0}
            dims: {x: 2, y: 2, z: 1}
            nodes: n[13-16]
