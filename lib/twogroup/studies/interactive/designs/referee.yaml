description: The spread of F beside the published value, and four panels of five methods' mean
  rates against LAMBDA.
presets: $presets

controls:
  scale:
    label: LAMBDA multiplies
    options: {variance: The variances, sd: The standard deviations (probe)}
  lognormal:
    label: Lognormal moments are of
    options: {moments: The variables, exp: Their logarithms}
  qda:
    label: Quadratic rule (QDA)
    options:
      full: A covariance for each group
      pooled: One pooled covariance (probe)
      score: Fitted to LDA's score (probe)
  osd:
    label: Linear programme (OSD)
    options:
      normalised: Normalised weights
      bounded: Weights within ±1
      msd: Patuwo's programme
      logit: The logit instead (probe)
  network:
    options:
      ours: As in our reading
      decay 0.01: Weight decay of 0.01
      decay 0.1: Weight decay of 0.1
      backprop: Back-propagation
      absolute: Absolute error
      cross-entropy: Cross-entropy
      25 iterations: 25 iterations
      1000 iterations: 1,000 iterations
      direct arcs: Direct arcs
      raw inputs: Inputs not standardised
      3 hidden: 3 hidden nodes
      4 hidden: 4 hidden nodes
      bayes: The Bayes rule instead (probe)
  starts:
    label: The network's random starts
    options: {5: "5"} # Ours comes first.
  selection:
    label: Its best start is chosen on
    options: {training: The training rows, holdout: The test rows (probe)}
  scoring:
    label: Rates are measured on
    options:
      holdout: The test rows
      all on training: The training rows (probe)
      network on training: The training rows, for the network alone (probe)
  transform:
    label: Transform before the ANOVA
    options: {arcsine: Arcsine, none: None, logit: Empirical logit}

panels:
  - table: outcomes
    template: <p><b>{kind}</b> Studies of 5 have a median <i>F</i> of <b>{H2_estimate:.3r}</b>, and 99% lie
      from {H2_low:.3r} to {H2_high:.3r}. <b>{all_findings:.0%}</b> show all the findings.</p>
  - charts:
      - data: {name: outcomes}
        height: 48
        encoding:
          x:
            type: quantitative
            title: "F in studies of 5: median and central 99%"
            scale: {type: log, domain: [0.1, 2000], clamp: true, nice: false}
            axis: {values: [0.1, 1, 10, 100, 1000], format: ~g}
        layer:
          - {mark: *interval, encoding: {x: {field: H2_low}, x2: {field: H2_high}, y: {value: 32}}}
          - mark: {type: point, size: 110, color: currentColor}
            encoding: {x: {field: H2_estimate}, y: {value: 32}}
          - {mark: {<<: *dashed, type: rule, aria: false}, encoding: {x: {datum: $published}}}
          - mark: {type: text, text: "Published: $published", align: right, dx: -5, y: 8}
            encoding: {x: {datum: $published}}
  - {table: outcomes, template: $verdicts}
  - table: outcomes
    template: <p>MEAN sets how far apart the groups lie, and LAMBDA how much more widely the second
      is spread.</p>
  - charts:
      - <<: *key
        data: {name: methods}
        layer: [{mark: *in_key, encoding: {color: *color, shape: *shape}}, *named]
  - charts:
      - &curves
        title: {text: Normal, subtitle: MEAN = 0.5}
        transform: [filter: datum.distribution == 'normal' && datum.shift == 0.5]
        data: {name: means}
        height: 150
        encoding:
          x:
            field: dispersion
            type: ordinal
            title: LAMBDA
            scale: {type: point, padding: 0.2}
            axis: {labelAngle: 0}
          y:
            field: rate
            type: quantitative
            title: null
            scale: {domain: [$lowest, 100], nice: false}
            axis: {labelExpr: datum.label + '%'}
          color: *color
        layer:
          - {mark: {type: line, strokeWidth: 1.8}}
          - {mark: {type: point, size: 55, tooltip: true}, encoding: {shape: *shape}}
      - <<: *curves
        title: {text: Normal, subtitle: MEAN = 1}
        transform: [filter: datum.distribution == 'normal' && datum.shift == 1]
  - charts:
      - <<: *curves
        title: {text: Lognormal, subtitle: MEAN = 0.5}
        transform: [filter: datum.distribution == 'lognormal' && datum.shift == 0.5]
      - <<: *curves
        title: {text: Lognormal, subtitle: MEAN = 1}
        transform: [filter: datum.distribution == 'lognormal' && datum.shift == 1]
