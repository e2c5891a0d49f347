#!/bin/bash
#SBATCH --partition=gpu --time=2-0
#SBATCH --nodes=2 --gpus-per-node=4
srun ./train
